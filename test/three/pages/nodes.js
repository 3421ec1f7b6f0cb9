import { materialColor, uv, vec3 } from 'three/tsl';
import { MeshBasicNodeMaterial } from 'three/webgpu';

export const withNodes = ({ color }) =>
  new MeshBasicNodeMaterial({ color, colorNode: materialColor.mul(vec3(uv(), 1)) });
