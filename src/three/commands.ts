// The commands that the page sends to the render thread's MirrorRenderer.
import {
  defineCommand,
  defineRenderState,
  heap,
  isGameThread,
  RenderpipeError,
  t,
  trigger,
} from '../core.js';
import type { Step } from './protocol.js';
import { createServedRenderer } from './served.js';

const renderer = defineRenderState('three.js', createServedRenderer);

/** Returns the URL of the worker file. */
export const findEntry = defineCommand({
  name: 'three.FindEntry',
  importPath: 'renderpipe/three',
  returns: t.string,
  run: () => location.href,
});

/**
 * Creates the renderer. That is asynchronous and a command body is not, so `started` is triggered when it ends, well
 * or not.
 */
export const open = defineCommand({
  name: 'three.Open',
  importPath: 'renderpipe/three',
  args: { canvas: t.transferred<OffscreenCanvas>(), parameters: t.cloned<object>(), started: t.event },
  returns: t.bool,
  run({ canvas, parameters, started }) {
    renderer
      .get()
      .open(canvas, parameters, isGameThread())
      .then(() => trigger(started));
    return true;
  },
});

/** Returns the renderer's `Traits` as JSON, or throws what its creation threw. */
export const askTraits = defineCommand({
  name: 'three.AskTraits',
  returns: t.string,
  run: () => JSON.stringify(renderer.get().traits()),
});

/** Sets the steps of the next frame. The page leaves it out when they only repeat the last frame's draws and clears. */
export const setSteps = defineCommand({
  name: 'three.SetSteps',
  args: { steps: t.cloned<Step[]>(), transfers: t.array(t.transferred<Transferable>()) },
  run: ({ steps }) => renderer.get().setSteps(steps),
});

/** Triggers `answered` when the frame is drawn, `report` is filled in and the GPU has room for another. */
export const drawFrame = defineCommand({
  name: 'three.DrawFrame',
  args: { stream: t.float64Array, isLooping: t.bool, report: t.block(Float64Array), answered: t.event },
  run({ stream, isLooping, report, answered }) {
    try {
      renderer.get().drawFrame(stream, isLooping);
    } finally {
      renderer.get().whenGpuHasRoom((numbers) => {
        heap.view(report).set(numbers);
        trigger(answered);
      });
    }
  },
});

/** Returns the last frame's pixels, as RGBA. */
export const capture = defineCommand({
  name: 'three.Capture',
  returns: t.struct({ width: t.u32, pixels: t.uint8Array }),
  run() {
    const picture = renderer.get().capture();
    if (picture !== undefined) return picture;
    throw new RenderpipeError(
      'RP_BAD_SCOPE',
      'there is no picture to take. Set a size and call render() first.',
    );
  },
});

export const close = defineCommand({
  name: 'three.Close',
  importPath: 'renderpipe/three',
  run: () => renderer.get().close(),
});
