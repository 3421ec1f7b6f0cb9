// The floor, which shows only the shadows that fall on it.
import { fogWgsl } from './lighting.js';
import { shadowWgsl } from './lights.js';
import { frameWgsl, ViewStruct } from './structs.js';

export const floorWgsl = /* wgsl */ `
${ViewStruct.wgsl}${frameWgsl}
${shadowWgsl}
${fogWgsl}

struct Varyings { @builtin(position) clip: vec4f, @location(0) position: vec3f }

@vertex fn vertexMain(@builtin(vertex_index) corner: u32) -> Varyings {
  let position = frame.floorCorners[corner].xyz;
  return Varyings(frame.clipFromRender * vec4f(position, 1.0), position);
}

@fragment fn fragmentMain(in: Varyings) -> @location(0) vec4f {
  let coords = shadowCoords(in.position + vec3f(0.0, 2.0 * frame.sunDirection.w, 0.0));
  let sun = (sunlight(coords, vec2f(1.4, 0.6)) + sunlight(coords, vec2f(1.1, 2.9)) + sunlight(coords, vec2f(4.2, 1.0))) / 3.0;
  return vec4f(0.0, 0.0, 0.0, 0.36 * (1.0 - sun) * fogTransmittance(in.position));
}
`;
