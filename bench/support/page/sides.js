// In the page. A side has `update(time)`, `draw()`, `finish()`, which waits for the GPU, and `pixels()`.
import { createOurs } from './ours.js';
import { createThree } from './three.js';
import { countCovered, STEP } from './workload.js';

const sides = { idle: { update() {}, draw() {}, finish() {} } };
let time = 0;

export async function prepare(work, names, base64) {
  const model = base64 && Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  for (const name of names)
    sides[name] ??= await (name === 'ours' ? createOurs(work, model) : createThree(name, work, model));
}

export async function inspect(name) {
  sides[name].update(0.5);
  return { name, covered: countCovered(await sides[name].pixels()) };
}

/** Draws frames with nothing in view, which a software GPU can do quickly. */
export async function age(name, frames) {
  const side = sides[name];
  side.lookAway(true);
  for (let frame = 0; frame < frames; frame++) {
    time += STEP;
    side.update(time);
    await side.draw();
  }
  side.lookAway(false);
  await side.finish();
}

export async function run(name, label, frames) {
  const side = sides[name];
  const [begin, updated] = [`${label} begin`, `${label} updated`];
  for (let frame = 0; ; frame++) {
    await new Promise(requestAnimationFrame);
    performance.mark(begin);
    if (frame === frames) break;
    time += STEP;
    side.update(time);
    performance.mark(updated);
    await side.draw();
  }
  await side.finish();
}
