// Random programs. A program is a tree of steps, as plain data, which the model reads and the runtime performs.
// Each place (game thread, task, body, list, transaction) draws only the steps that are legal in it.
import fc from 'fast-check';

export const PIPE_COUNT = 3;
/** The address of a command that names no pipe. It sorts after the pipes, as the render thread's slot does. */
export const RENDER = PIPE_COUNT;
export const ALL_PIPES = Array.from({ length: PIPE_COUNT }, (_, pipe) => pipe);
/** How deep commands may send commands. */
export const BODY_DEPTH = 2;

const { constant, constantFrom } = fc;
const step = (kind, fields = {}) => fc.record({ kind: constant(kind), ...fields }, { noNullPrototype: true });
const several = (arbitrary, maxLength, minLength = 0) =>
  fc.array(arbitrary, { minLength, maxLength, size: 'max' });
const weighted = (...choices) =>
  fc.oneof(...choices.filter(Boolean).map(([weight, arbitrary]) => ({ weight, arbitrary })));
const rarely = (usual, unusual) => weighted([4, constant(usual)], [1, unusual]);

/** Builds each arbitrary once, since the tree of places would otherwise grow exponentially. */
function remembered(build) {
  const built = new Map();
  return (...key) => {
    if (!built.has(`${key}`)) built.set(`${key}`, build(...key));
    return built.get(`${key}`);
  };
}

const sendTo = remembered((to, depth) =>
  step('send', {
    to: constant(to),
    padding: rarely(0, fc.nat(300)),
    // Only the game thread can ask for a result, so others ignore it.
    asks: rarely(false, fc.boolean()),
    throws: rarely(false, rarely(false, constant(true))),
    work: rarely(0, fc.nat(200)),
    steps: depth === 0 ? constant([]) : rarely([], several(bodyStep(to, depth - 1), 3)),
  }),
);
const send = remembered((depth) => fc.oneof(...[RENDER, ...ALL_PIPES].map((to) => sendTo(to, depth))));

function transactionOf(inner) {
  const around = (content) =>
    step('transaction', {
      end: constantFrom('commit', 'commit', 'abort', 'throw'),
      steps: several(content, 3),
    });
  return around(weighted([5, inner], [1, around(inner)]));
}

const launchOf = (inner, most, least = 0) =>
  step('launch', {
    priority: constantFrom('normal', 'high', 'low'),
    afterPrevious: rarely(false, constant(true)),
    steps: several(inner, most, least),
  });

const loopOf = (depth, blocking) =>
  step('loop', {
    blocking,
    grain: constantFrom(1, 2),
    indices: several(several(weighted([6, send(depth)], [1, transactionOf(send(depth))]), 2), 5),
  });

/** A list that is closed by the time that it is submitted. */
const closedListOf = (inner) =>
  step('list', { style: constantFrom('close first', 'close on submit'), steps: several(inner, 4) });

/** A list that is submitted while open, and recorded after `meanwhile`, by its maker or by a task. */
const openListOf = (inner, meanwhile) =>
  step('list', {
    style: constantFrom('submit first', 'hand over'),
    meanwhile: several(meanwhile, 3),
    steps: several(inner, 4),
  });

const recordedStep = remembered((depth, levels) =>
  weighted(
    [12, send(depth)],
    [1, transactionOf(send(depth))],
    levels > 0 && [1, closedListOf(recordedStep(depth, levels - 1))],
    levels > 0 && [2, openListOf(recordedStep(depth, levels - 1), send(depth))],
    levels > 0 && [1, loopOf(depth, fc.boolean())],
  ),
);

const bodyStep = remembered((address, depth) => {
  const legal = address === RENDER ? send(depth) : fc.oneof(sendTo(address, depth), sendTo(RENDER, depth));
  return weighted(
    [8, legal],
    [1, transactionOf(legal)],
    [2, launchOf(send(depth), 2)],
    address === RENDER && [1, closedListOf(send(depth))],
    address === RENDER && [1, loopOf(depth, constant(true))],
  );
});

const producerStep = remembered((levels) =>
  weighted(
    [16, send(BODY_DEPTH)],
    [1, transactionOf(send(BODY_DEPTH))],
    [1, closedListOf(recordedStep(1, 1))],
    [1, openListOf(recordedStep(1, 1), send(1))],
    [1, loopOf(1, fc.boolean())],
    levels > 0 && [1, launchOf(producerStep(levels - 1), 4)],
  ),
);

const somePipes = fc.option(fc.subarray(ALL_PIPES), { freq: 2 });
const fenceOf = (wait) => step('fence', { depth: constantFrom('render', 'render', 'rhi', 'gpu'), wait });

/** `mayWait` is false while a list of the game thread is open, and `mayStart` inside a bundler. */
const gameStep = remembered((levels, mayWait, mayStart) => {
  const inner = (waits, starts) => gameStep(levels - 1, waits, starts);
  const flushScope = weighted([4, send(1)], [1, fenceOf(constant(true))], [1, step('flush')]);
  return weighted(
    [24, producerStep(0)],
    [6, launchOf(producerStep(1), 8)],
    [1, transactionOf(weighted([2, send(1)], [1, launchOf(send(0), 2)]))],
    [4, fenceOf(mayWait ? fc.boolean() : constant(false))],
    [1, closedListOf(weighted([4, send(1)], [1, fenceOf(constant(false))], [1, launchOf(send(0), 2)]))],
    [2, step('stop', { pipes: somePipes })],
    [1, step('switch', { pipe: constantFrom(...ALL_PIPES), on: fc.boolean() })],
    [1, step('cleanup')],
    mayStart && [5, step('start', { pipes: somePipes })],
    mayWait && [1, step('flush')],
    mayWait && [1, step('wait for tasks')],
    mayWait && [1, step('list', { style: constant('close on submit'), steps: several(flushScope, 5) })],
    levels > 0 && [
      6,
      step('scope', {
        pipes: somePipes,
        throws: rarely(false, constant(true)),
        steps: several(inner(mayWait, mayStart), 3),
      }),
    ],
    levels > 0 && [1, step('bundle', { steps: several(inner(mayWait, false), 4) })],
    levels > 0 && [2, openListOf(recordedStep(1, 1), inner(false, mayStart))],
  );
});

const promise = fc.boolean();
const outermostStep = weighted(
  [30, gameStep(2, true, true)],
  [3, step('frame', { promise, steps: several(gameStep(1, true, true), 5) })],
  [1, step('fence', { promise, depth: constant('render'), wait: constant(true) })],
  [1, step('flush', { promise })],
  [1, step('wait for tasks', { promise })],
  [1, step('mode', { pipeMode: constantFrom(2, 2, 1, 0) })],
);

/** Tasks and bodies crowd one pipe while its window opens and closes: the races that need most to coincide. */
function crowding(least, most) {
  const toPipe = weighted([8, sendTo(0, 1)], [2, sendTo(RENDER, 1)], [1, closedListOf(sendTo(0, 0))]);
  const producers = several(launchOf(toPipe, 12, 6), 2, 1);
  const turn = weighted(
    [7, step('scope', { pipes: constant([0]), steps: several(toPipe, 1) })],
    [3, toPipe],
    [1, step('fence', { promise, depth: constant('render'), wait: fc.boolean() })],
    [1, launchOf(toPipe, 6)],
  );
  return fc.tuple(producers, several(turn, most, least)).map((parts) => parts.flat());
}

/** Producers send more than a small queue holds, also while it is stalled behind a list. */
function flooding(least, most) {
  const burst = weighted([6, sendTo(0, 0)], [6, sendTo(RENDER, 0)], [1, send(1)]);
  const stall = step('list', {
    style: constantFrom('submit first', 'hand over'),
    meanwhile: several(burst, 6, 3),
    steps: several(burst, 1),
  });
  const turn = weighted(
    [4, burst],
    [3, launchOf(burst, 8)],
    [2, stall],
    [1, step('wait for tasks', { promise })],
  );
  return several(turn, most, least);
}

/** Every worker sleeps in a task, and the pipes' work must still be done. */
function starving(least, most) {
  const scope = step('scope', { pipes: somePipes, steps: several(send(1), 1) });
  const waiting = step('fence', { depth: constant('render'), wait: constant(true) });
  const turn = weighted([6, send(BODY_DEPTH)], [1, scope], [3, waiting]);
  return fc.tuple(step('block the pool', { steps: several(turn, most, least) }));
}

/** Programs of `least` to about `most` outermost steps. A step with `promise` takes the promise form of its wait. */
export function programs(least, most) {
  const withSettings = (steps, limits) =>
    fc.record({
      pipeMode: constantFrom(2, 2, 2, 2, 2, 2, 1, 0),
      frameLag: constantFrom(1, 0, 2),
      queueBytes: constantFrom(null, null, null, 1024, 1024, 4096),
      listBytes: rarely(null, constantFrom(1024, 2048)),
      // Bytes added to every command, so that a small program can fill a small queue.
      bulk: constantFrom(0, 0, 24, 200),
      ...limits,
      steps,
    });
  return weighted(
    [10, withSettings(several(outermostStep, most, least))],
    [
      8,
      withSettings(crowding(least, most), {
        pipeMode: constant(2),
        queueBytes: rarely(null, constant(1024)),
      }),
    ],
    [
      5,
      withSettings(flooding(least, most), {
        queueBytes: constant(1024),
        bulk: constantFrom(16, 200, 400, 600),
      }),
    ],
    [1, withSettings(starving(least, most))],
  ).map(({ steps, ...settings }) =>
    numbered({ ...settings, steps: [{ kind: 'start', pipes: null }, ...steps] }),
  );
}

/** Every step under `parent`, in the order of the text. */
export function* stepsOf(parent) {
  for (const child of [
    ...(parent.meanwhile ?? []),
    ...(parent.steps ?? []),
    ...(parent.indices?.flat() ?? []),
  ]) {
    yield child;
    yield* stepsOf(child);
  }
}

/** A copy in which each step has an `id`, its position in `stepsOf`. */
export function numbered(program) {
  const copy = JSON.parse(JSON.stringify(program));
  for (const [id, each] of [...stepsOf(copy)].entries()) each.id = id;
  return copy;
}
