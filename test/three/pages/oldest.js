// Applications whose add-ons the newest release of three.js no longer has.
import * as T from 'three';
import { Refractor } from 'three/addons/objects/Refractor.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { GTAOPass } from 'three/addons/postprocessing/GTAOPass.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { TAARenderPass } from 'three/addons/postprocessing/TAARenderPass.js';
import { put } from './apps.js';
import { stage } from './stage.js';

export const apps = {
  'a refractor'(app) {
    put(
      app.scene,
      new Refractor(new T.PlaneGeometry(2, 2), { color: 'pink', textureWidth: 32, textureHeight: 32 }),
      0,
      0.5,
      2,
    );
    return stage(app);
  },

  'temporal antialiasing and ambient occlusion'(app) {
    const { renderer, scene, camera } = app;
    const composer = new EffectComposer(renderer);
    const samples = Object.assign(new TAARenderPass(scene, camera), { accumulate: true });
    for (const pass of [samples, new GTAOPass(scene, camera, 64, 64), new OutputPass()])
      composer.addPass(pass);
    app.draw = () => composer.render(0.1);
    return stage(app);
  },
};
