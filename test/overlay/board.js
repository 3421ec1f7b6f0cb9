// One runtime for a whole file, which must close with nothing leaked, and a scene with an overlay for each test.
import { start, Worker } from 'renderpipe';
import { createOverlay } from 'renderpipe/overlay';
import { createScene } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { drawFrame } from '../scene/studio.js';

export function useBoards() {
  let runtime;
  beforeAll(async () => {
    const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
    runtime = await start({ backend: vulkan(), worker, settings: { workers: 1, checks: true } });
  });
  afterAll(async () => expect((await runtime.close()).leaks).toEqual([]));

  return async (width, height, options) => {
    const scene = createScene({
      width,
      height,
      samples: 1,
      view: 'base-color',
      background: 'transparent',
      ...options,
    });
    onTestFinished(() => scene.dispose());
    const overlay = await createOverlay(scene);
    const render = () => drawFrame(runtime, scene);
    function show(paint) {
      overlay.draw(paint);
      return render();
    }
    return { runtime, scene, overlay, render, show };
  };
}

export const alphasOf = ({ pixels }) => [...pixels.filter((_, at) => at % 4 === 3)];

export const codeOf = (code) => expect.objectContaining({ code });
