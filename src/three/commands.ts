import { defineCommand, defineRenderState, t } from '../runtime/index.js';
import type { Step } from './protocol.js';
import { Stage } from './thread/stage.js';

const stage = defineRenderState('three.js', () => new Stage());

export const findEntry = defineCommand({
  name: 'three.FindEntry',
  returns: t.string,
  run: () => location.href,
});

export const open = defineCommand({
  name: 'three.Open',
  args: { canvas: t.transferred<OffscreenCanvas>(), parameters: t.cloned<object>() },
  returns: t.bool,
  run({ canvas, parameters }) {
    stage.get().open(canvas, parameters);
    return true;
  },
});

/** The renderer's traits as JSON, or nothing while it is still starting. A body cannot wait for that. */
export const askTraits = defineCommand({
  name: 'three.AskTraits',
  returns: t.string,
  run: () => JSON.stringify(stage.get().traits()) ?? '',
});

export const drawFrame = defineCommand({
  name: 'three.DrawFrame',
  args: {
    steps: t.cloned<Step[]>(),
    moved: t.array(t.transferred<Transferable>()),
    stream: t.float64Array,
    isLooping: t.bool,
  },
  returns: t.struct({
    render: t.struct({ frame: t.f64, calls: t.f64, triangles: t.f64, points: t.f64, lines: t.f64 }),
    memory: t.struct({ geometries: t.f64, textures: t.f64 }),
    mirrored: t.u32,
    isGpuBehind: t.bool,
  }),
  run: ({ steps, stream, isLooping }) => stage.get().drawFrame(steps, stream, isLooping),
});

export const askGpuBehind = defineCommand({
  name: 'three.AskGpuBehind',
  returns: t.bool,
  run: () => stage.get().isGpuBehind(),
});

export const capture = defineCommand({
  name: 'three.Capture',
  returns: t.struct({ width: t.u32, pixels: t.uint8Array }),
  run: () => stage.get().capture(),
});

export const close = defineCommand({ name: 'three.Close', run: () => stage.get().close() });
