import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isRepeatable, neededPasses, Pass } from '../../dist/three/page/frames/passes.js';

const touch = fc.tuple(fc.constantFrom('read', 'write', 'cover'), fc.nat(2), fc.nat(1));
const pass = fc.record({
  touches: fc.array(touch, { maxLength: 4 }),
  isAwaited: fc.integer({ min: 0, max: 9 }).map((n) => n === 0),
});
const frames = fc.array(fc.array(pass, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 6 });

function build(described) {
  return described.flatMap((passes, frame) =>
    passes.map(({ touches, isAwaited }, i) => {
      const made = Object.assign(new Pass(frame), { isAwaited, touches, name: `${frame}.${i}` });
      for (const each of touches) made.touch(...each);
      return made;
    }),
  );
}

/** A model of the GPU, in which a part's pixels are the story of everything that went into them. */
function run(passes) {
  const surfaces = [0, 1, 2].map(() => ['', '']);
  const answers = [];
  for (const { touches, isAwaited, name } of passes) {
    let input = name;
    for (const [access, surface, part] of touches) {
      if (access === 'read') input += `<${surfaces[surface]}>`;
      else surfaces[surface][part] = `${access === 'write' ? surfaces[surface][part] : ''}(${input})`;
    }
    if (isAwaited) answers.push(input);
  }
  return { surfaces, answers };
}

test('dropping needless passes changes no surface and no answer', () => {
  let dropped = 0;
  const holds = (described) => {
    const all = build(described);
    const needed = neededPasses(all);
    dropped += all.length - needed.length;
    expect(run(needed)).toEqual(run(all));
  };
  fc.assert(fc.property(frames, holds), { seed: 1, numRuns: 2000 });
  expect(dropped).toBeGreaterThan(2000);
});

test('a frame counts as repeatable only if drawing it twice changes nothing', () => {
  let repeatable = 0;
  const holds = ([described]) => {
    const frame = build([described]);
    if (!isRepeatable(frame)) return;
    repeatable++;
    expect(run([...frame, ...frame])).toEqual(run(frame));
  };
  fc.assert(fc.property(frames, holds), { seed: 2, numRuns: 2000 });
  expect(repeatable).toBeGreaterThan(100);
});
