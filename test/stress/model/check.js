// Compares a history with what the model demands.
import { precedes, predict, ruleBetween } from './model.js';
import { RENDER, stepsOf } from './programs.js';

/** What a body must learn when it asks where it runs. */
export const PLACE = { renderThread: 1, parallelRender: 2 };

/** The `answer` of a promise that was rejected. */
export const REJECTED = -1;

const nameOf = ({ kind, id, to }) =>
  kind === 'send' ? `command ${id} (${to === RENDER ? 'render thread' : `pipe ${to}`})` : `${kind} ${id}`;

function* checkRuns({ program, model, facts }) {
  const due = new Set([...model.commands.map(({ step }) => step), ...model.tasks]);
  for (const { step } of model.barriers) if (step.kind === 'cleanup') due.add(step);
  for (const step of stepsOf(program)) {
    const { runs } = facts(step);
    const expected = due.has(step) ? 1 : 0;
    if (runs !== expected) yield ['once', `${nameOf(step)} ran ${runs} times, not ${expected}`];
  }
}

function* checkBodies({ model, facts }) {
  for (const { step, atOnce, notBefore, until } of model.commands) {
    const { entered, left, place, damaged } = facts(step);
    const expected = PLACE.parallelRender | (step.to === RENDER ? PLACE.renderThread : 0);
    if (place !== expected) yield ['place', `${nameOf(step)} saw itself in place ${place}, not ${expected}`];
    if (damaged) yield ['arguments', `${nameOf(step)} got other arguments than were sent`];
    if (entered < notBefore)
      yield ['early', `${nameOf(step)} ran before its list closed or transaction ended`];
    if (atOnce && left > until) yield ['at once', `${nameOf(step)} had not run when its send returned`];
  }
}

/** A result or an error comes back once: through the command's promise if it has one, and else to `onError`. */
function* checkOutcomes({ program, facts }) {
  for (const step of stepsOf(program)) {
    const { runs, asked, answer, reports } = facts(step);
    const hasThrown = step.kind === 'send' && step.throws && runs > 0;
    const due = runs === 0 || hasThrown ? REJECTED : step.id;
    if (asked && answer !== due) yield ['result', `${nameOf(step)} was answered with ${answer}, not ${due}`];
    if (reports !== (hasThrown && !asked ? 1 : 0))
      yield ['error', `${nameOf(step)} reached onError ${reports} times`];
  }
}

function* checkOrder({ model, facts, finished, counts }) {
  for (const a of model.commands) {
    for (const b of model.commands) {
      const rule = ruleBetween(a, b);
      if (rule === undefined) continue;
      counts.orderings++;
      // Nested tasks hold up the next command of a queue, not one that their launcher's thread runs at once.
      const over = b.mayJump || b.atOnce ? facts(a.step).left : finished(a);
      if (over > facts(b.step).entered)
        yield [rule, `${nameOf(b.step)} began before ${nameOf(a.step)} was over`];
    }
  }
}

function* checkOverlap({ model, facts }) {
  const inOrder = model.commands
    .filter(({ atOnce, step }) => !atOnce && step.to !== RENDER)
    .map(({ step }) => step)
    .sort((a, b) => facts(a).entered - facts(b).entered);
  const previous = new Map();
  for (const step of inOrder) {
    const other = previous.get(step.to);
    if (other && facts(other).left > facts(step).entered) {
      yield ['overlap', `${nameOf(step)} ran during ${nameOf(other)}`];
    }
    previous.set(step.to, step);
  }
}

function* checkBarriers({ model, finished, counts }) {
  for (const { step, mark, covered, done } of model.barriers) {
    for (const command of model.commands) {
      if (command.atOnce || !(mark ? precedes(command, mark) : covered.includes(command.step))) continue;
      counts.orderings++;
      if (finished(command) > done)
        yield [step.kind, `${nameOf(step)} completed before ${nameOf(command.step)}`];
    }
  }
}

function* checkWindows({ model, facts, history }) {
  for (const [step, expected] of model.recordingAfter) {
    const { recording } = facts(step);
    if (recording !== expected) {
      yield [
        'recording',
        `after ${nameOf(step)} the mask of recording pipes was ${recording}, not ${expected}`,
      ];
    }
  }
  if (`${history.stops}` !== `${model.stops}`) {
    yield ['listeners', `stop listeners got the masks [${history.stops}], not [${model.stops}]`];
  }
}

function* checkRefusals({ program, model }) {
  const mayStall = [...stepsOf(program)].some((step) => step.meanwhile || step.kind === 'loop');
  for (const { step, inBody, isRecorded } of model.refusals) {
    const isFair = isRecorded
      ? program.listBytes !== null
      : program.queueBytes !== null && (inBody || mayStall);
    if (!isFair) {
      yield ['refusal', `${nameOf(step)} was refused, where it should have waited for room`];
    }
  }
}

/** Returns the `violations`, each `{ rule, message }`, and `counts` of what was checked. */
export function check(program, history, mode) {
  const model = predict(program, history, mode);
  const facts = (step) => history.steps[step.id];
  const finished = ({ step, nested }) => Math.max(...[step, ...nested].map((each) => facts(each).left));
  const counts = {
    commands: model.commands.length,
    inWindows: model.commands.filter(({ mayQueue }) => !mayQueue).length,
    refused: model.refusals.length,
    orderings: 0,
  };
  const subject = { program, history, model, facts, finished, counts };
  // The other checks read ticks that a lost or repeated command makes meaningless.
  const found = [...checkRuns(subject)];
  if (found.length === 0) {
    for (const each of [
      checkBodies,
      checkOutcomes,
      checkOrder,
      checkOverlap,
      checkBarriers,
      checkWindows,
      checkRefusals,
    ]) {
      found.push(...each(subject));
    }
  }
  return { violations: found.map(([rule, message]) => ({ rule, message })), counts };
}
