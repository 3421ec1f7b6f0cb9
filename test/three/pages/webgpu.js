// Applications for WebGPURenderer.
import * as T from 'three/webgpu';
import { box, card, put } from './apps.js';
import { drawInto } from './stage.js';

export const apps = {
  'a render target and a clipping group'(app) {
    const { renderer, scene, camera } = app;
    const group = Object.assign(new T.ClippingGroup(), {
      clippingPlanes: [new T.Plane(new T.Vector3(1, 0, 0), 1)],
    });
    put(group, box()).scale.setScalar(3);
    const inner = new T.Scene().add(group);
    const target = new T.RenderTarget(32, 32);
    put(scene, card({ map: target.texture })).scale.setScalar(2);
    app.draw = () => {
      drawInto(renderer, target, inner, camera);
      renderer.render(scene, camera);
    };
    return () => {
      group.clippingPlanes[0].constant -= 0.4;
    };
  },
};
