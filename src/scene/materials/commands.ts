// The commands through which the game thread keeps the render thread's materials.
import { defineCommand, t } from '../../core.js';
import { renderSceneOf } from '../render/render-scene.js';

export const addProgram = defineCommand({
  name: 'AddSceneProgram',
  args: { scene: t.u32, program: t.u32, json: t.string, layout: t.bindGroupLayout },
  run({ scene, program, json, layout }) {
    renderSceneOf(scene).materials.addProgram({ id: program, code: JSON.parse(json), layout });
  },
});

/** The render thread takes over the reference to `group`. */
export const setMaterial = defineCommand({
  name: 'SetSceneMaterial',
  args: {
    scene: t.u32,
    id: t.u32,
    program: t.u32,
    group: t.bindGroup,
    alphaMode: t.enum('opaque', 'mask', 'blend'),
    doubleSided: t.bool,
    unlit: t.bool,
    asLoaded: t.i32,
  },
  run({ scene, id, ...material }) {
    const renderScene = renderSceneOf(scene);
    renderScene.materials.set(id, material);
    renderScene.isReshaped = true;
  },
});

export const removeMaterial = defineCommand({
  name: 'RemoveSceneMaterial',
  args: { scene: t.u32, id: t.u32 },
  run: ({ scene, id }) => renderSceneOf(scene).materials.delete(id),
});

export const assignMaterials = defineCommand({
  name: 'AssignSceneMaterials',
  args: { scene: t.u32, model: t.u32, first: t.u32, materials: t.int32Array },
  run({ scene, model, first, materials }) {
    const renderScene = renderSceneOf(scene);
    renderScene.model(model).materials.set(materials, first);
    renderScene.isReshaped = true;
  },
});

export const writeParameters = defineCommand({
  name: 'WriteSceneParameters',
  args: { buffer: t.buffer, offset: t.u32, words: t.int32Array },
  needs: 'rhi',
  run: ({ buffer, offset, words }, rhi) => rhi.writeBuffer(buffer, offset, words),
});
