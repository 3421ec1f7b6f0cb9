// The commands and producers of the volume soak. Every thread imports this module.
//
// Each producer numbers its commands to each pipe, and each body checks that its number is the next. The tallies
// are plain words on purpose: only the runtime's own ordering keeps them right.
import { createCommandList, defineCommand, definePipe, defineTask, heap, t, transaction } from 'renderpipe';

export const PRODUCERS = 3;
export const pipes = Array.from({ length: 8 }, (_, index) => definePipe(`Lane ${index}`));

/** A row of the tally for each pipe, two cache lines long. `sent` and `run` have a word for each producer. */
const Row = { run: 0, isBusy: PRODUCERS, sent: 16, words: 32 };
export const TALLY_WORDS = pipes.length * Row.words;
export const sentAt = (pipe, producer) => pipe * Row.words + Row.sent + producer;
export const runAt = (pipe, producer) => pipe * Row.words + Row.run + producer;

/** Whole numbers below a bound, from a seed. */
export function randomFrom(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

const block = t.block(Uint32Array);

const numbered = defineCommand({
  name: 'Numbered',
  args: { tally: block, pipe: t.u32, producer: t.u32, number: t.u32 },
  run({ tally, pipe, producer, number }) {
    const words = heap.view(tally);
    if (Atomics.exchange(words, pipe * Row.words + Row.isBusy, 1) === 1) {
      throw new Error(`Two commands of pipe ${pipe} ran at once.`);
    }
    const due = words[runAt(pipe, producer)];
    words[runAt(pipe, producer)] = number + 1;
    Atomics.store(words, pipe * Row.words + Row.isBusy, 0);
    if (number !== due)
      throw new Error(`Pipe ${pipe} ran command ${number} of producer ${producer}, not ${due}.`);
  },
});

/** For the render thread, inside a sync scope of the pipe. */
export const audit = defineCommand({
  name: 'Audit',
  args: { tally: block, pipe: t.u32, sent: t.u32 },
  run({ tally, pipe, sent }) {
    const run = heap.view(tally)[runAt(pipe, 0)];
    if (run !== sent)
      throw new Error(`A sync scope saw ${run} of the game's commands to pipe ${pipe}, not ${sent}.`);
  },
});

/** Sends `count` commands to random pipes, in bursts, some of which go through a list or a transaction. */
export function produce({ tally, producer, count }, random) {
  const words = heap.view(tally);
  const args = { tally, producer, pipe: 0, number: 0 };
  for (let left = count; left > 0; ) {
    const length = Math.min(1 + random(200), left);
    const burst = () => {
      for (let index = 0; index < length; index++) {
        args.pipe = random(pipes.length);
        args.number = words[sentAt(args.pipe, producer)]++;
        pipes[args.pipe].enqueue(numbered, args);
      }
    };
    const way = random(20);
    if (way === 0) transaction(burst);
    else if (way < 4) createCommandList().record(burst, { onExit: 'close and submit' });
    else burst();
    left -= length;
  }
}

export const producerTask = defineTask({
  name: 'Volume producer',
  args: { tally: block, producer: t.u32, count: t.u32, seed: t.u32 },
  run: (args) => produce(args, randomFrom(args.seed)),
});
