// Runs scenes for the tests, and turns their pictures into something to compare by eye.
import { start, Worker } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { createScene } from 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import { afterAll, beforeAll, expect } from 'vitest';

export const backends = { vulkan: vulkan(), null: nullBackend(), logging: nullBackend({ log: true }) };

export function startOn(name, settings = {}) {
  const backend = backends[name];
  return start({
    backend,
    worker: () => new Worker(new URL(`./${name}-worker.js`, import.meta.url), { type: 'module' }),
    settings: { workers: 1, checks: true, ...settings },
  });
}

/** Runs `body` on a runtime of its own, which must then close with nothing leaked. */
export async function withRuntime(backend, settings, body) {
  const runtime = await startOn(backend, settings);
  let result;
  try {
    result = await body(runtime);
  } catch (error) {
    await runtime.close().catch(() => {});
    throw error;
  }
  expect((await runtime.close()).leaks).toEqual([]);
  return result;
}

/** Pixel (x, y), counted from the bottom left, shows the unit square at (x, y). */
export function gridView(width, height) {
  const middle = [width / 2, height / 2];
  return {
    width,
    height,
    samples: 1,
    view: 'base-color',
    background: 'transparent',
    camera: { eye: [...middle, 10], target: [...middle, 0], halfHeight: height / 2 },
  };
}

export async function drawFrame(runtime, scene) {
  await runtime.frame(() => scene.render());
  return scene.readPixels();
}

/** One runtime and one scene for a whole file, since a scene keeps the pipelines that it has compiled. */
export function useStudio(backend, settings) {
  const studio = {
    runtime: undefined,
    scene: undefined,
    models: [],
    /** Empties the scene and sets its options. */
    reset(options) {
      for (const model of studio.models.splice(0)) model.remove();
      studio.scene.time = 0;
      studio.scene.set({
        lights: [],
        environment: {},
        floor: null,
        floorShadow: 'soft',
        fog: null,
        ...options,
      });
    },
    addModel(model) {
      studio.models.push(studio.scene.addModel(model));
      return studio.models.at(-1);
    },
    add: (model, options) => studio.scene.add(studio.addModel(model), options),
    draw: () => drawFrame(studio.runtime, studio.scene),
    /** The picture of `models` alone. */
    show(options, ...models) {
      studio.reset(options);
      for (const model of models) studio.add(model);
      return studio.draw();
    },
  };
  beforeAll(async () => {
    studio.runtime = await startOn(backend, settings);
    studio.scene = createScene();
  });
  afterAll(async () => {
    studio.scene.dispose();
    expect((await studio.runtime.close()).leaks).toEqual([]);
  });
  return studio;
}

export function pixelAt({ width, height, pixels }, x, y) {
  const at = ((height - 1 - y) * width + x) * 4;
  return [...pixels.subarray(at, at + 4)];
}

const LETTERS = {
  '0,0,0,0': '.',
  '255,0,0,255': 'R',
  '0,255,0,255': 'G',
  '0,0,255,255': 'B',
  '255,255,255,255': 'W',
};

/** A string for each row, from the top, with a letter for each pure colour and ? for any other. */
export function letters(picture) {
  return Array.from({ length: picture.height }, (_, row) =>
    Array.from(
      { length: picture.width },
      (_, x) => LETTERS[pixelAt(picture, x, picture.height - 1 - row)] ?? '?',
    ).join(''),
  );
}

/** Linear light as an sRGB byte, unrounded. */
export function encoded(light) {
  return 255 * (light < 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055);
}

export function expectNear(actual, expected, tolerance = 1) {
  const snapped = Array.from(actual, (value, i) =>
    Math.abs(value - expected[i]) <= tolerance ? expected[i] : value,
  );
  expect(snapped).toEqual([...expected]);
}

/** How many pixels differ by more than `tolerance` in some channel. */
export function differingPixels(a, b, tolerance = 0) {
  expect([a.width, a.height]).toEqual([b.width, b.height]);
  let count = 0;
  for (let at = 0; at < a.pixels.length; at += 4) {
    if ([0, 1, 2, 3].some((i) => Math.abs(a.pixels[at + i] - b.pixels[at + i]) > tolerance)) count++;
  }
  return count;
}

export function distinctColors({ pixels }) {
  return new Set(new Uint32Array(pixels.slice().buffer)).size;
}

/** The left, bottom, right and top of what is drawn. */
export function coveredBox(picture) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (let y = 0; y < picture.height; y++) {
    for (let x = 0; x < picture.width; x++) {
      if (pixelAt(picture, x, y)[3] === 0) continue;
      box.splice(
        0,
        4,
        Math.min(box[0], x),
        Math.min(box[1], y),
        Math.max(box[2], x + 1),
        Math.max(box[3], y + 1),
      );
    }
  }
  return box;
}
