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
import { createServedStage } from './served.js';

const stage = defineRenderState('three.js', createServedStage);

export const findEntry = defineCommand({
  name: 'three.FindEntry',
  importPath: 'renderpipe/three',
  returns: t.string,
  run: () => location.href,
});

/** A body cannot wait for the renderer to start, so `started` is triggered when it has, or has failed to. */
export const open = defineCommand({
  name: 'three.Open',
  importPath: 'renderpipe/three',
  args: { canvas: t.transferred<OffscreenCanvas>(), parameters: t.cloned<object>(), started: t.event },
  returns: t.bool,
  run({ canvas, parameters, started }) {
    stage
      .get()
      .open(canvas, parameters, isGameThread())
      .then(() => trigger(started));
    return true;
  },
});

/** As JSON. */
export const askTraits = defineCommand({
  name: 'three.AskTraits',
  returns: t.string,
  run: () => JSON.stringify(stage.get().traits()),
});

/** The steps of the next frame. A frame that needs no others than the last one's passes goes without this message. */
export const setSteps = defineCommand({
  name: 'three.SetSteps',
  args: { steps: t.cloned<Step[]>(), moved: t.array(t.transferred<Transferable>()) },
  run: ({ steps }) => stage.get().setSteps(steps),
});

/** Triggers `answered` when the frame is drawn, `report` is filled in and the GPU has room for another. */
export const drawFrame = defineCommand({
  name: 'three.DrawFrame',
  args: { stream: t.float64Array, isLooping: t.bool, report: t.block(Float64Array), answered: t.event },
  run({ stream, isLooping, report, answered }) {
    try {
      stage.get().drawFrame(stream, isLooping);
    } finally {
      stage.get().whenGpuHasRoom((numbers) => {
        heap.view(report).set(numbers);
        trigger(answered);
      });
    }
  },
});

export const capture = defineCommand({
  name: 'three.Capture',
  returns: t.struct({ width: t.u32, pixels: t.uint8Array }),
  run() {
    const picture = stage.get().capture();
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
  run: () => stage.get().close(),
});
