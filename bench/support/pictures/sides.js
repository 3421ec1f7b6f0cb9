// The models, the command of each side, and the check that a side has drawn them.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'rolldown';
import sharp from 'sharp';
import { writeProduct } from './products.js';

const SIZE = 512;
/** A product covers a third of its picture. Only its base colour map has colour: the backgrounds are grey, or nearly. */
const LEAST_COLOURFUL_SHARE = 0.1;
const COLOURFUL = 40;

const near = (path) => fileURLToPath(new URL(path, import.meta.url));

async function checkDrawn(file) {
  const { data, info } = await sharp(file).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  let colourful = 0;
  for (let at = 0; at < data.length; at += 3) {
    const pixel = data.subarray(at, at + 3);
    if (Math.max(...pixel) - Math.min(...pixel) > COLOURFUL) colourful++;
  }
  if (info.width !== SIZE || info.height !== SIZE || colourful < LEAST_COLOURFUL_SHARE * SIZE ** 2)
    throw new Error(`${file} does not show the model with its textures`);
}

/**
 * Calls `work` with a function that runs a side, by name, under one of the measures of processes.js. A side draws
 * `count` models in one run.
 */
export async function withSides(count, work) {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-pictures-'));
  const [inputs, out, bundle] = ['models', 'out', 'page.js'].map((name) => join(folder, name));
  const models = Array.from({ length: count }, (_, number) => join(inputs, `product${number}.glb`));
  const pictures = models.map((model) => join(out, `${parse(model).name}.png`));
  const render = [process.execPath, near('../../../dist/cli/main.js'), 'render', '--size', `${SIZE}`];
  const commands = {
    ours: [
      ...render,
      ...(count > 1 ? [inputs, '--each', '-o', join(out, '{model}.png')] : [models[0], '-o', pictures[0]]),
    ],
    three: [process.execPath, near('three.js'), bundle, out, ...models],
    f3d: ['xvfb-run', '-a', 'f3d', models[0], `--resolution=${SIZE},${SIZE}`, `--output=${pictures[0]}`],
  };
  try {
    mkdirSync(inputs);
    for (const [number, model] of models.entries()) await writeProduct(model, number);
    await build({ input: near('three-page.js'), output: { file: bundle, format: 'iife', minify: true } });
    // The next run writes other pictures to the same paths.
    sharp.cache(false);
    return await work(async (side, measure) => {
      mkdirSync(out);
      const result = await measure(commands[side]);
      await Promise.all(pictures.map(checkDrawn));
      rmSync(out, { recursive: true });
      return result;
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
