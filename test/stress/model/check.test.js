// The checker against small made-up histories: it must reject each broken rule, and allow each race.
import { expect, test } from 'vitest';
import { check, PLACE } from './check.js';
import { numbered, RENDER, stepsOf } from './programs.js';

const send = (name, to, ...steps) => ({ kind: 'send', name, to, steps });
const around = (kind, name, fields, ...steps) => ({ kind, name, ...fields, steps });
const start = { kind: 'start', name: 'start' };
const stop = { kind: 'stop', name: 'stop' };
const fence = { kind: 'fence', name: 'fence' };

const MARKS = {
  '(': ['began'],
  ')': ['ended'],
  '[': ['entered'],
  ']': ['left'],
  '': ['began', 'ended'],
  '!': ['entered', 'left'],
  '>': ['submitting', 'submitted'],
  '.': ['done'],
};

/**
 * The rules that a timeline breaks. In it, `a` is the whole call of step a, and `a(` and `a)` are its two ends;
 * `a!` is its whole body, and `a[` and `a]` are the two ends of that; `a>` is its submit, and `a.` its completion.
 */
function broken(steps, timeline, { change = {}, ...settings } = {}) {
  const program = numbered({
    pipeMode: 2,
    frameLag: 1,
    queueBytes: null,
    listBytes: null,
    ...settings,
    steps,
  });
  const all = [...stepsOf(program)];
  const facts = all.map(({ to, name }) => ({
    runs: 0,
    reports: 0,
    place: PLACE.parallelRender | (to === RENDER ? PLACE.renderThread : 0),
    ...change[name],
  }));
  let tick = 0;
  for (const [, name, mark] of timeline.matchAll(/(\w+)(\S?)/g)) {
    const { id, kind } = all.find((step) => step.name === name);
    for (const fact of MARKS[mark]) facts[id][fact] = ++tick;
    const isRun =
      kind === 'cleanup' ? mark === '.' : ['send', 'launch'].includes(kind) && '[!'.includes(mark || ' ');
    if (isRun) facts[id].runs++;
  }
  const history = { steps: facts, stops: [], ending: ++tick, ended: ++tick };
  const { violations } = check(program, history, { threads: 'full', workers: 2 });
  return [...new Set(violations.map(({ rule }) => rule))];
}

/** For timelines that say nothing of which pipes were seen recording. */
const brokenOrder = (...given) =>
  broken(...given).filter((rule) => !['recording', 'listeners'].includes(rule));

const [a, b, otherPipe] = [send('a', 0), send('b', 0), send('c', 1)];
const render = send('r', RENDER);

test.each([
  ['a lost command', 'once', [a], 'a a!', 'a'],
  ['a repeated command', 'once', [a], 'a a!', 'a a! a!'],
  [
    'a command of an aborted transaction',
    'once',
    [around('transaction', 't', { end: 'abort' }, a)],
    't( t[ a t] t)',
    't( t[ a t] t) a!',
  ],
  [
    'a command that runs before its commit',
    'early',
    [around('transaction', 't', { end: 'commit' }, a)],
    't( t[ a t] t) a!',
    't( t[ a a! t] t)',
  ],
  ['two commands of a pipe out of order', 'order', [start, a, b], 'start a b a! b!', 'start a b b! a!'],
  [
    'a turned-away command that overtakes its pipe',
    'order',
    [start, a, stop, b],
    'start a stop b a! b!',
    'start a stop b b! a!',
  ],
  ['pipe work that overtakes the gate', 'gate', [render, start, a], 'r start a r! a!', 'r start a r[ a! r]'],
  [
    'render work that overtakes the join',
    'join',
    [start, a, stop, render],
    'start a stop r a! r!',
    'start a stop r a[ r! a]',
  ],
  [
    'a fence that skips a pipe',
    'fence',
    [start, a, fence],
    'start a fence a! fence.',
    'start a fence fence. a!',
  ],
  ['a flush that returns early', 'flush', [render, { kind: 'flush', name: 'f' }], 'r f( r! f)', 'r f r!'],
  ['a cleanup that runs early', 'cleanup', [a, { kind: 'cleanup', name: 'x' }], 'a x a! x.', 'a x x. a!'],
  [
    'a game thread two frames ahead',
    'frame',
    [around('frame', 'f', {}, a), around('frame', 'g', {})],
    'f( f[ a f] f) g( g! a! g)',
    'f( f[ a f] f) g( g! g) a!',
  ],
  [
    'two producers whose commands overlap in a pipe',
    'overlap',
    [start, around('launch', 't', {}, a), b],
    'start t t[ a( b( a) b) t] b! a!',
    'start t t[ a( b( a) b) t] b[ a! b]',
  ],
  [
    "a task's command that overtakes one sent before its launch",
    'order',
    [render, around('launch', 't', {}, send('s', RENDER))],
    'r t( t[ s t] t) r! s!',
    'r t( t[ s t] t) s! r!',
  ],
  [
    'a send to the own pipe that is put off',
    'at once',
    [send('a', 0, b)],
    'a a[ b( b! b) a]',
    'a a[ b a] b!',
  ],
  [
    'a command that does not wait for a nested task',
    'order',
    [send('a', 0, around('launch', 't', {})), b],
    'a b a[ t a] t! b!',
    'a b a[ t a] b! t!',
  ],
  [
    'a command that overtakes an open list',
    'order',
    [around('list', 'l', { style: 'submit first', meanwhile: [b] }, a)],
    'l( l> b l[ a l] l) a! b!',
    'l( l> b b! l[ a l] l) a!',
  ],
  [
    "a list's slots replayed in recording order",
    'order',
    [around('list', 'l', { style: 'close first' }, render, otherPipe, a)],
    'l( l[ r c a l] l> l) a! c! r!',
    'l( l[ r c a l] l> l) r! c! a!',
  ],
])('the checker rejects %s', (_, rule, steps, good, bad) => {
  expect(brokenOrder(steps, good)).toEqual([]);
  expect(brokenOrder(steps, bad)).toEqual([rule]);
});

test('pipes have no order between them in mode 2, and keep their order in mode 1', () => {
  const race = [[start, a, otherPipe], 'start a c c! a!'];
  expect(brokenOrder(...race)).toEqual([]);
  expect(brokenOrder(...race, { pipeMode: 1 })).toEqual(['order']);
});

test('a scope orders only the pipes that it names', () => {
  const scoped = (pipe) => [start, a, around('scope', 's', { pipes: [pipe] }, render)];
  const timeline = 'start a s( s[ r s] s) r! a!';
  expect(brokenOrder(scoped(1), timeline)).toEqual([]);
  expect(brokenOrder(scoped(0), timeline)).toEqual(['join']);
});

test('a command that races with a stop may miss the join, and one that is sent before it may not', () => {
  const steps = [start, around('launch', 't', {}, a), stop, render];
  expect(brokenOrder(steps, 'start t t[ a( stop r a) t] r! a!')).toEqual([]);
  expect(brokenOrder(steps, 'start t t[ a t] stop r r! a!')).toEqual(['join']);
});

test('a command that the game thread holds back may be overtaken until a sync point publishes it', () => {
  const steps = [around('launch', 't', {}, send('s', RENDER)), render, stop];
  expect(brokenOrder(steps, 't t[ r s t] stop s! r!')).toEqual([]);
  expect(brokenOrder(steps, 't t[ r stop s t] s! r!')).toEqual(['order']);
});

test('the checker rejects a scope that restarts a pipe which it did not stop', () => {
  const steps = [{ ...start, pipes: [0] }, around('scope', 's', {})];
  const seen = (recording) => ({ change: { start: { recording: 0b001 }, s: { recording } } });
  expect(broken(steps, 'start s( s! s)', seen(0b001))).toEqual(['listeners']);
  expect(broken(steps, 'start s( s! s)', seen(0b111))).toEqual(['recording', 'listeners']);
});

test.each([
  ['damaged arguments', 'arguments', 'a a!', { damaged: 1 }],
  ["a pipe's body that takes itself for the render thread", 'place', 'a a!', { place: 3 }],
  ['a wrong result', 'result', 'a a!', { asked: 1, answer: 7 }],
  ['an error that no body threw', 'error', 'a a!', { reports: 1 }],
  ['a refusal where the producer could wait', 'refusal', 'a', { refused: 1 }],
])('the checker rejects %s', (_, rule, timeline, facts) => {
  expect(brokenOrder([a], timeline, { queueBytes: 1024, change: { a: facts } })).toEqual([rule]);
});
