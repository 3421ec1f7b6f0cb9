// Indirect draws whose arguments are out of range draw nothing, and leave their neighbours alone.
import { computePass, renderPass } from '../harness/kit.js';
import { cases } from '../harness/tables.js';
import { sharedPipeline } from './shaders.js';

const SIDE = 64;
const INDICES = 6;

// One point for each draw, on the pixel that its base vertex or first vertex names.
const POINTS = `
@vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f((vec2f(f32(index % ${SIDE}), f32(index / ${SIDE})) + 0.5) / ${SIDE / 2} - 1, 0, 1);
}
@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }`;

function begin(t, encoder, ...range) {
  encoder.setPipeline(sharedPipeline(t, { code: POINTS, primitive: { topology: 'point-list' } }));
  encoder.setIndexBuffer(t.filled(new Uint16Array(INDICES)), 'uint16', ...range);
}

function draw(t, record, holds) {
  const target = t.texture({ size: [SIDE, SIDE] });
  t.render(target, record);
  return t.readTexture(target, holds);
}

/** Counts and first indices, of which the first three fit the indices. */
const RANGES = [
  [INDICES, 0],
  [1, INDICES - 1],
  [2, 2],
  [INDICES + 1, 0],
  [1, INDICES],
  [30_000_000, 0],
  [2, 2 ** 32 - 1],
];

/** `count` draws that take those in turn, `stride` words apart. */
function argumentsOf(t, count, stride = 5) {
  const words = new Uint32Array(count * stride);
  for (let index = 0; index < count; index++) {
    const [indices, first] = RANGES[index % RANGES.length];
    words.set([indices, 1, first, index % SIDE ** 2, 0], index * stride);
  }
  return t.filled(words);
}

function drawAll(encoder, buffer, count, stride = 5, order = (index) => index) {
  for (let index = 0; index < count; index++) encoder.drawIndexedIndirect(buffer, order(index) * stride * 4);
}

const drawing = (count, stride, order) => (t) =>
  draw(t, (pass) => {
    begin(t, pass);
    drawAll(pass, argumentsOf(t, count, stride), count, stride, order);
  });

export default [
  cases('indirect draws', {
    'past the indices draw nothing, among hundreds that lie side by side': drawing(700),
    'likewise with small gaps': drawing(100, 16),
    'likewise with large gaps': drawing(100, 64),
    'likewise from the last to the first': drawing(100, 5, (index) => 99 - index),
    'keep to the range of indices that is bound at each': (t) =>
      draw(t, (pass) => {
        const buffer = argumentsOf(t, 3 * RANGES.length);
        for (const [round, range] of [[0, 8], [4], [0]].entries()) {
          begin(t, pass, ...range);
          drawAll(pass, buffer, RANGES.length, 5, (index) => round * RANGES.length + index);
        }
      }),
    'in a bundle are checked each time that it runs, against what a dispatch has just written': async (t) => {
      const buffer = t.buffer(20);
      const bundle = t.bundle((encoder) => {
        begin(t, encoder);
        encoder.drawIndexedIndirect(buffer, 0);
      });
      const pipeline = t.computePipeline(`
        @group(0) @binding(0) var<storage, read_write> words: array<u32, 5>;
        @compute @workgroup_size(1) fn main() { words[0] += ${INDICES}; words[1] = 1; }`);
      const targets = [1, 2].map(() => t.texture({ size: [SIDE, SIDE] }));
      t.submit((encoder) => {
        for (const target of targets) {
          computePass(encoder, (pass) => {
            pass.setPipeline(pipeline);
            pass.setBindGroup(0, t.group(pipeline, { buffer }));
            pass.dispatchWorkgroups(1);
          });
          renderPass(encoder, target, (pass) => pass.executeBundles([bundle, bundle]));
        }
      });
      await t.readTexture(targets[0], 'data');
      await t.readTexture(targets[1], 'zeros');
    },
  }),
];
