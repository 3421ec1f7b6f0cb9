// One runtime for a file's tests on each back end, and a new scene for each test.
import { fence, flush, start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import { webgpu } from 'renderpipe/webgpu';
import { afterAll, afterEach, beforeAll, describe, expect } from 'vitest';
import { drawFrame, gridView, letters } from '../studio.js';
import './passes.bodies.js';

// Dawn refuses Mesa's software driver, and takes the one that comes with Chromium.
process.env.VK_ADD_DRIVER_FILES ??= '/usr/lib/chromium/vk_swiftshader_icd.json';

const BACKENDS = { vulkan, webgpu };

export function onEachBackend(declare) {
  describe.each(Object.keys(BACKENDS))('on %s', (name) => {
    const errors = [];
    const stage = {
      runtime: undefined,
      scene: undefined,
      /** A scene in which each pixel is a unit square. */
      open(width, height, options) {
        stage.scene = createScene({ ...gridView(width, height), ...options });
        return stage.scene;
      },
      draw: () => drawFrame(stage.runtime, stage.scene),
      letters: async () => letters(await stage.draw()).join('/'),
      /** The messages of the errors that have been reported since the last call. */
      async takeErrors() {
        await fence({ depth: 'gpu' }).wait();
        await flush();
        return errors.splice(0).map(({ message }) => message);
      },
    };
    beforeAll(async () => {
      stage.runtime = await start({
        backend: BACKENDS[name](),
        worker: () => new Worker(new URL(`./${name}-worker.js`, import.meta.url), { type: 'module' }),
        settings: { workers: 1, checks: true },
        onError: (error) => errors.push(error),
      });
    });
    afterEach(async () => {
      stage.scene?.dispose();
      expect(await stage.takeErrors()).toEqual([]);
    });
    afterAll(async () => {
      expect((await stage.runtime.close()).leaks).toEqual([]);
    });
    declare(stage);
  });
}

/** Lit by nothing but what a test adds. */
export const DARK = { view: 'lit', lights: [], environment: { intensity: 0 } };
