// What a frame costs a page, beside three.js, in Chromium. support/page/measure.js says how it is measured.
import { characterBytes } from './support/character.js';
import { median } from './support/rounds.js';

async function measure(options) {
  return (await import('./support/page/measure.js')).measure(options);
}

/** Compares a figure of ours with a figure of the peer's, round by round. */
function compare(rounds, ours, peer) {
  const ratios = rounds.map((round) => peer(round) / ours(round)).sort((a, b) => a - b);
  const [low, high] = [ratios[0], ratios.at(-1)];
  return {
    ratio: median(ratios),
    ours: median(rounds.map(ours)),
    peer: median(rounds.map(peer)),
    range: [low, high],
  };
}

const withUpdate = (side) => (round) => round[side].updateMs + round[side].drawMs;

const unit = "ms of the page's CPU time for a frame";

export default [
  {
    name: 'page-meshes',
    description:
      "5,000 moving meshes, one draw each, the app's own update left out; against three.js's WebGLRenderer",
    async run() {
      const rounds = await measure({ work: 'meshes', sides: ['ours', 'webgl', 'webgpu', 'instanced'] });
      const page = (side) => (round) => round[side].drawMs;
      return {
        ...compare(rounds, page('ours'), page('webgl')),
        unit,
        allThreadsAgainstWebGpu: compare(rounds, ({ ours }) => ours.drawMs + ours.workersMs, page('webgpu')),
        withUpdate: compare(rounds, withUpdate('ours'), withUpdate('webgl')),
        againstInstancedMesh: compare(rounds, page('ours'), page('instanced')),
        updateMs: Object.fromEntries(
          ['ours', 'webgl', 'instanced'].map((side) => [
            side,
            median(rounds.map((round) => round[side].updateMs)),
          ]),
        ),
        idleFrameMs: median(rounds.map(({ idle }) => idle.restMs)),
        rounds: rounds.length,
      };
    },
  },
  {
    name: 'page-many',
    description: "5,000 instances moved from typed arrays, and drawn; against three.js's InstancedMesh",
    async run() {
      const rounds = await measure({ work: 'many', sides: ['ours', 'instanced'] });
      const part = (figure) =>
        compare(
          rounds,
          ({ ours }) => ours[figure],
          ({ instanced }) => instanced[figure],
        );
      return {
        ...compare(rounds, withUpdate('ours'), withUpdate('instanced')),
        unit,
        update: part('updateMs'),
        draw: part('drawMs'),
        workersMs: median(rounds.map(({ ours }) => ours.workersMs)),
        idleFrameMs: median(rounds.map(({ idle }) => idle.restMs)),
        rounds: rounds.length,
      };
    },
  },
  {
    name: 'page-foxes',
    description: "100 skinned and animated foxes, animation included; against three.js's WebGLRenderer",
    async run() {
      const rounds = await measure({
        work: 'foxes',
        sides: ['ours', 'webgl'],
        model: await characterBytes(),
      });
      return {
        ...compare(rounds, withUpdate('ours'), withUpdate('webgl')),
        unit,
        model: process.env.BENCH_MODEL ?? 'generated',
        peerAnimationMs: median(rounds.map(({ webgl }) => webgl.updateMs)),
        workersMs: median(rounds.map(({ ours }) => ours.workersMs)),
        idleFrameMs: median(rounds.map(({ idle }) => idle.restMs)),
        rounds: rounds.length,
      };
    },
  },
];
