// Applications that use what the oldest release of three.js lacks.
import * as T from 'three';
import { LightProbeGridWebGL } from 'three/addons/lighting/LightProbeGridWebGL.js';
import { SunLight } from 'three/addons/lights/SunLight.js';
import { Reflector } from 'three/addons/objects/Reflector.js';
import { UnrealBloomPass } from 'three/addons/postprocessing/UnrealBloomPass.js';
import { put } from './apps.js';
import { stage } from './stage.js';

const HDR = { outputBufferType: T.HalfFloatType, antialias: true };

export const parameters = {
  'setEffects, and a mirror': HDR,
  'reversed depth': { reversedDepthBuffer: true },
};

export const apps = {
  'a sun with cascades'(app) {
    const move = stage(app);
    app.scene.remove(move.sun);
    const sun = put(app.scene, new SunLight('white', 2), -1, 2, -1);
    sun.shadow.mapSize.set(64, 64);
    sun.shadow.camera.far = 12;
    app.renderer.shadowMap.enabled = sun.castShadow = true;
    return () => app.camera.translateX(0.2);
  },

  'a grid of light probes'(app) {
    const move = stage(app);
    const grid = put(app.scene, new LightProbeGridWebGL(4, 2, 4, 2, 2, 2));
    grid.bake(app.renderer, app.scene, { cubemapSize: 4 });
    return () => {
      move();
      grid.intensity += 1;
    };
  },

  'setEffects, and a mirror'(app) {
    const { renderer, scene } = app;
    renderer.toneMapping = T.AgXToneMapping;
    put(scene, new Reflector(new T.PlaneGeometry(6, 4), { textureWidth: 32, textureHeight: 32 }), 0, 0.8, -2);
    const bloom = new UnrealBloomPass(new T.Vector2(64, 64), 0.6, 0.3, 0.7);
    const move = stage(app, T.MeshBasicMaterial);
    return (frame) => {
      move();
      if (frame === 2) renderer.setEffects([bloom]);
      if (frame === 4) renderer.toneMapping = T.NoToneMapping;
    };
  },

  'reversed depth'(app) {
    const move = stage(app);
    app.renderer.shadowMap.enabled = move.sun.castShadow = true;
    return move;
  },
};
