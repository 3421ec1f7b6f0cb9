// The commands through which the game thread keeps the render thread's copy of a scene.
import { defineCommand, enqueue, t } from '../../core.js';
import { MAX_NUMBERS_PER_COMMAND } from '../limits.js';
import { frameType } from './frame.js';
import { sharedLayoutsType } from './layouts.js';
import { lightFields, meshType } from './proxies.js';
import { RenderScene, renderSceneOf, renderScenes } from './render-scene.js';

export const openScene = defineCommand({
  name: 'OpenScene',
  importPath: 'renderpipe/scene',
  args: { scene: t.u32, layouts: sharedLayoutsType },
  run({ scene, layouts }) {
    renderScenes.get().set(scene, new RenderScene({ ...layouts }));
  },
});

export const closeScene = defineCommand({
  name: 'CloseScene',
  args: { scene: t.u32 },
  run({ scene }) {
    renderSceneOf(scene).renderer.release();
    renderScenes.get().delete(scene);
  },
});

export const addModel = defineCommand({
  name: 'AddModel',
  args: {
    scene: t.u32,
    model: t.u32,
    meshes: t.array(meshType),
    /** The mesh of each part. */
    parts: t.int32Array,
    /** The colour of each part, or nothing when all are white. */
    colors: t.float32Array,
    lights: t.array(t.struct(lightFields)),
  },
  run({ scene, model, meshes, parts, colors, lights }) {
    renderSceneOf(scene).addModel(model, meshes, parts, colors, lights);
  },
});

export const removeModel = defineCommand({
  name: 'RemoveModel',
  args: { scene: t.u32, model: t.u32 },
  run({ scene, model }) {
    renderSceneOf(scene).removeModel(model);
  },
});

export const addProxy = defineCommand({
  name: 'AddProxy',
  args: { scene: t.u32, proxy: t.u32, model: t.u32 },
  run({ scene, proxy, model }) {
    renderSceneOf(scene).addProxy(proxy, model);
  },
});

export const removeProxy = defineCommand({
  name: 'RemoveProxy',
  args: { scene: t.u32, proxy: t.u32 },
  run({ scene, proxy }) {
    renderSceneOf(scene).removeProxy(proxy);
  },
});

/** A run is this header, and then numbers to copy into a proxy's state. */
const Run = { proxy: 0, start: 1, count: 2, length: 3 } as const;

const updateProxies = defineCommand({
  name: 'UpdateProxies',
  args: { scene: t.u32, runs: t.float64Array },
  run({ scene, runs }) {
    const renderScene = renderSceneOf(scene);
    for (let at = 0; at < runs.length; ) {
      const { state } = renderScene.proxy(runs[at + Run.proxy] | 0);
      let to = runs[at + Run.start] | 0;
      const end = to + (runs[at + Run.count] | 0);
      at += Run.length;
      while (to < end) state[to++] = runs[at++];
    }
  },
});

/** Gathers changes to many proxies into few commands. */
export class ProxyUpdates {
  readonly values = new Float64Array(MAX_NUMBERS_PER_COMMAND);
  private length = 0;
  private run = -1;
  private scene = 0;

  begin(scene: number): void {
    this.scene = scene;
    this.length = 0;
    this.run = -1;
  }

  /** Where in `values` to write `count` numbers, which will go to `start` in the proxy's state. */
  reserve(proxy: number, start: number, count: number): number {
    const { values } = this;
    if (this.length + Run.length + count > values.length) this.send();
    const { run } = this;
    const continues =
      run >= 0 &&
      values[run + Run.proxy] === proxy &&
      values[run + Run.start] + values[run + Run.count] === start;
    if (!continues) {
      this.run = this.length;
      this.length += Run.length;
      values[this.run + Run.proxy] = proxy;
      values[this.run + Run.start] = start;
      values[this.run + Run.count] = 0;
    }
    values[this.run + Run.count] += count;
    this.length += count;
    return this.length - count;
  }

  send(): void {
    if (this.length > 0)
      enqueue(updateProxies, { scene: this.scene, runs: this.values.subarray(0, this.length) });
    this.begin(this.scene);
  }
}

export const drawScene = defineCommand({
  name: 'DrawScene',
  args: { scene: t.u32, frame: frameType, surface: t.optional(t.f64) },
  needs: 'immediate',
  run({ scene, frame, surface }, immediate) {
    const picture = renderSceneOf(scene).draw(immediate, frame);
    if (surface !== undefined) immediate.present(picture, surface);
  },
});

export const readPicture = defineCommand({
  name: 'ReadPicture',
  args: { scene: t.u32 },
  needs: 'immediate',
  returns: t.uint8Array,
  run({ scene }, immediate) {
    return immediate.readTexture(renderSceneOf(scene).picture);
  },
});
