// The commands through which the game thread keeps the render thread's copy of a scene.
import { defineCommand, t } from '../../core.js';
import { FORMS, instancePages } from '../skeletal/pages.js';
import { sceneRows } from '../skeletal/rows.js';
import { frameType, viewRequestType } from './frame.js';
import { sharedLayoutsType } from './layouts.js';
import { lightFields, meshType, type OwnVertices, variedMeshType } from './proxies.js';
import { RenderScene, renderSceneOf, renderScenes } from './render-scene.js';

export const openScene = defineCommand({
  name: 'OpenScene',
  importPath: 'renderpipe/scene',
  args: { scene: t.u32, rows: sceneRows.table.handle, layouts: sharedLayoutsType },
  run({ scene, rows, layouts }) {
    renderScenes.get().set(scene, new RenderScene(rows, { ...layouts }));
  },
});

export const renewScene = defineCommand({
  name: 'RenewScene',
  args: { scene: t.u32 },
  run: ({ scene }) => renderSceneOf(scene).renderer.renew(),
});

export const closeScene = defineCommand({
  name: 'CloseScene',
  args: { scene: t.u32 },
  run({ scene }) {
    renderSceneOf(scene).release();
    renderScenes.get().delete(scene);
  },
});

export const addModel = defineCommand({
  name: 'AddModel',
  args: {
    scene: t.u32,
    model: t.u32,
    meshes: t.array(meshType),
    varied: t.optional(t.array(variedMeshType)),
    materials: t.int32Array,
    ranks: t.int32Array,
    vertexCounts: t.int32Array,
    lights: t.array(t.struct({ ...lightFields, animatedAt: t.i32 })),
  },
  run({ scene, model, meshes, varied = [], materials, ranks, vertexCounts, lights }) {
    renderSceneOf(scene).addModel(model, meshes, varied, materials, ranks, vertexCounts, lights);
  },
});

export const removeModel = defineCommand({
  name: 'RemoveModel',
  args: { scene: t.u32, model: t.u32 },
  run({ scene, model }) {
    renderSceneOf(scene).removeModel(model);
  },
});

export const setSlotRecords = defineCommand({
  name: 'SetSceneSlotRecords',
  args: {
    scene: t.u32,
    model: t.u32,
    kind: t.enum('variants', 'lightValues'),
    first: t.u32,
    words: t.int32Array,
  },
  run({ scene, model, kind, first, words }) {
    const renderScene = renderSceneOf(scene);
    const records = renderScene.model(model)[kind];
    records.extend(Math.max(first + words.length - records.length, 0));
    records.words.set(words, first);
    if (kind === 'variants') renderScene.isReshaped = true;
  },
});

const { table: pages } = instancePages;

export const addPage = defineCommand({
  name: 'AddScenePage',
  args: {
    scene: t.u32,
    model: t.u32,
    handle: pages.handle,
    form: t.enum(...FORMS),
    slot: t.u32,
    capacity: t.u32,
    row: t.u32,
  },
  run({ scene, model, handle, form, slot, capacity, row }) {
    // The pipe may not have made these yet, so they are looked up when drawn.
    const vertices: OwnVertices = {
      deform: form === 'vertex' ? 'shader' : 'cache',
      get group() {
        return pages.get(handle).drawGroup;
      },
      get buffer() {
        return pages.get(handle).cache;
      },
    };
    renderSceneOf(scene).addPage(model, { handle, slot, capacity, row, vertices }, form === 'compute');
  },
});

export const removePage = defineCommand({
  name: 'RemoveScenePage',
  args: { scene: t.u32, model: t.u32, handle: pages.handle },
  run: ({ scene, model, handle }) => renderSceneOf(scene).removePage(model, handle),
});

export const removeView = defineCommand({
  name: 'RemoveSceneView',
  args: { scene: t.u32, view: t.u32 },
  run: ({ scene, view }) => renderSceneOf(scene).renderer.removeView(view),
});

/** The views are drawn in this order, and the scene's own is the last. */
export const drawScene = defineCommand({
  name: 'DrawScene',
  args: { scene: t.u32, updates: t.f64, views: t.array(viewRequestType), isWarmUp: t.bool },
  needs: 'immediate',
  run({ scene, updates, views, isWarmUp }, immediate) {
    const renderScene = renderSceneOf(scene);
    renderScene.draw(immediate, views, updates, isWarmUp);
    for (const { view, surface } of views)
      if (surface !== undefined) immediate.present(renderScene.pictureOf(view), surface);
  },
});

export const readPicture = defineCommand({
  name: 'ReadPicture',
  args: { scene: t.u32, view: t.u32 },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ scene, view }, immediate) => immediate.readTexture(renderSceneOf(scene).pictureOf(view)),
});

/** Returns the words of `Picked`. */
export const pickPixel = defineCommand({
  name: 'PickInScene',
  args: { scene: t.u32, frame: frameType, x: t.u32, y: t.u32 },
  needs: 'immediate',
  returns: t.uint8Array,
  run: ({ scene, frame, x, y }, immediate) => renderSceneOf(scene).pick(immediate, frame, x, y),
});
