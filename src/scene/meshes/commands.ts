// The commands that change a mesh after it was added.
import { defineCommand, heap, t } from '../../core.js';
import { RigArray } from '../kernels/constants.js';
import { LocalBox } from '../kernels/layouts.js';
import { type Pack, packType } from '../packs.js';
import { meshType } from '../render/proxies.js';
import { renderSceneOf } from '../render/render-scene.js';

/** Replaces the box in the rig of a model with one part. */
export function writeRigBox(rig: Pack, box: Float32Array): void {
  const { buffer, byteOffset, [RigArray.shapes * 2]: shapes } = heap.view(rig);
  new Float32Array(buffer, byteOffset + shapes * 4, LocalBox.length).set(box);
}

export const setRigBox = defineCommand({
  name: 'SetRigBox',
  args: { rig: packType, box: t.float32Array },
  run: ({ rig, box }) => writeRigBox(rig, box),
});

/** The data is in the heap, so its size is not bound by the queue's. */
export const writeMesh = defineCommand({
  name: 'WriteSceneMesh',
  args: { buffer: t.buffer, offset: t.u32, data: t.block(Uint32Array) },
  needs: 'rhi',
  run: ({ buffer, offset, data }, rhi) => rhi.writeBuffer(buffer, offset, heap.view(data)),
});

/** This and the next are for a model with one mesh. */
export const replaceMesh = defineCommand({
  name: 'ReplaceSceneMesh',
  args: { scene: t.u32, model: t.u32, mesh: meshType },
  run({ scene, model, mesh }) {
    const renderScene = renderSceneOf(scene);
    Object.assign(renderScene.model(model).meshes[0], mesh, { drawn: undefined });
    renderScene.isReshaped = true;
  },
});

export const setIndexCount = defineCommand({
  name: 'SetSceneIndexCount',
  args: { scene: t.u32, model: t.u32, count: t.u32 },
  run({ scene, model, count }) {
    const renderScene = renderSceneOf(scene);
    const [mesh] = renderScene.model(model).meshes;
    mesh.indexCount = count;
    renderScene.recounted.add(mesh);
  },
});
