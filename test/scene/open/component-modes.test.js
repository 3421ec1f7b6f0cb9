import { start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import { expect, test } from 'vitest';
import { gridView, letters } from '../studio.js';
import { fragile, walker } from './components.bodies.js';
import './passes.bodies.js';

test.each([{ threads: 'none' }, { workers: 0 }, { pipeMode: 1 }, { workers: 2, frameLag: 1 }])(
  'components that come, fail and go draw the same frames with %o',
  async (settings) => {
    const errors = [];
    const runtime = await start({
      backend: vulkan(),
      worker: () => new Worker(new URL('./vulkan-worker.js', import.meta.url), { type: 'module' }),
      settings: { workers: 1, checks: true, ...settings },
      onError: ({ message }) => errors.push(message),
    });
    const scene = createScene(gridView(6, 1));
    const added = scene.addComponent(fragile, { x: 5 });
    const pictures = [];
    let walking;
    for (const change of [
      () => (walking = scene.addComponent(walker, { x: 0 })),
      () => (added.fails = 'update'),
      () => (added.fails = 'none'),
      () => walking.remove(),
    ]) {
      await runtime.frame(() => {
        change();
        scene.render();
      });
      pictures.push(scene.readPixels());
    }
    const drawn = (await Promise.all(pictures)).flatMap(letters);
    scene.dispose();
    expect((await runtime.close()).leaks).toEqual([]);
    expect(drawn).toEqual(['G....W', '.B....', '..G..W', '.....W']);
    expect(errors).toEqual([expect.stringContaining('no update')]);
  },
);
