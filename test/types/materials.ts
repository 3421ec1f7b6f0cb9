import { t } from 'renderpipe';
import {
  bloom,
  defineMaterial,
  definePass,
  type Material,
  type Model,
  type Scene,
  type SceneModel,
  standardMaterial,
} from 'renderpipe/scene';

declare const scene: Scene;
declare const data: Model;

const flashing = defineMaterial({
  name: 'Flashing',
  extends: standardMaterial,
  parameters: { flash: t.f32, count: t.u32, noise: t.texture },
  defaults: { flash: 1, roughness: 0.2 },
  vertex: '',
  displacement: ({ flash, metallic }) => flash * metallic,
  surface: ({ has }) => (has.noise && has.normalMap ? '' : ''),
});
// @ts-expect-error A default needs a parameter.
defineMaterial({ name: 'Wrong', parameters: { flash: t.f32 }, defaults: { flush: 1 } });

const model = scene.addModel(data, { material: flashing });
const instance = scene.add(model);
const [material] = model.materials;
material.set({
  flash: 2,
  count: 1,
  baseColor: [1, 0, 0, 1],
  noise: scene.addView().texture,
  normalMap: null,
});
material.setFor(instance, { flash: material.get('flash') + 1 });
// @ts-expect-error It is a number.
material.set({ flash: [1] });
// @ts-expect-error A number is not a texture.
material.set({ noise: 1 });
// @ts-expect-error The standard material has no such parameter.
scene.addModel(data).materials[0].set({ flash: 1 });
// @ts-expect-error The same.
scene.addMaterial(standardMaterial, { flash: 1 });

export const anyModel: SceneModel = model;
export const anyMaterial: Material = scene.addMaterial(flashing, { flash: 0 }, { alphaMode: 'blend' });
model.setMaterial(scene.addMaterial(standardMaterial));

const label = definePass({
  name: 'Label',
  at: 'overlay',
  parameters: { text: t.string, image: t.texture },
  init: () => ({ frames: 0 }),
  build(frame, { text, image }, state) {
    state.frames += text.length;
    frame.drawFullScreen({ fragment: '', parameters: { image } });
  },
});
scene.addPass(label, { text: 'Hello' }).set({ image: null });
// @ts-expect-error It is a string.
scene.addPass(label, { text: 1 });
// @ts-expect-error Bloom has no such parameter.
scene.addPass(bloom).set({ radius: 1 });

scene
  .addLight({ kind: 'point', position: [0, 0, 0], intensity: 1, parent: instance })
  .set({ position: [1, 0, 0] });
