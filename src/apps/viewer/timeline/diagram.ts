// Turns an excerpt into the timeline that explains it: a lane for each thread, top to bottom in the order that work
// flows, the windows in which pipes may run, and the numbered steps of the first frame.
import type { Badge, Bar, Lane, Mark, Shading, Timeline } from '../../timeline/model.js';
import { type Activity, type Excerpt, type Kind, kinds } from './history.js';

const WAITS: readonly Kind[] = ['wait', 'join'];
const CAPTIONS: Record<string, string | undefined> = {
  Game: 'this page',
  Render: 'records the draws',
  RHI: 'calls WebGPU',
};

/** `pipes` are the pipes' names, whose order gives their colours. */
export function diagramOf(excerpt: Excerpt, pipes: readonly string[], hasCaptions: boolean): Timeline {
  const threads = excerpt.threads.toSorted((a, b) => Number(a === 'RHI') - Number(b === 'RHI'));
  return {
    shown: excerpt,
    work: excerpt.activities.filter(({ kind }) => !WAITS.includes(kind)),
    lanes: threads.map((thread) => ({
      name: thread,
      caption: hasCaptions ? (CAPTIONS[thread] ?? 'runs pipes and tasks') : undefined,
      tracks: tracksOf(excerpt, thread, pipes),
    })),
    ...windowsOf(excerpt, threads),
    // Beside a stall, a frame is so narrow that its numbers would hide it.
    badges: excerpt.activities.some(({ kind }) => kind === 'stall') ? [] : stepsOf(excerpt, threads),
  };
}

/** Longest first. */
function labelsOf({ kind, name, count = 0 }: Activity, hasRenderThread: boolean): string[] {
  if (kind === 'frame') return [`frame ${count}`, `${count}`];
  if (kind === 'stall') return ['the page was blocked', 'blocked'];
  if (kind === 'wait') return [`waits for the ${hasRenderThread ? 'Render thread' : 'GPU'}`, 'waits'];
  if (kind === 'join') return ['waits at the join', 'waits'];
  if (kind === 'batch' && count > 0) return [`${name}: ${count} command${count === 1 ? '' : 's'}`, name];
  if (name === 'Present') return [`Present frame ${count}`, 'Present'];
  return [name.replace(' primary', '')];
}

/** A track for each kind, all on one row, so that a batch hides its commands. A gate is only a mark. */
function tracksOf(
  { activities, threads }: Excerpt,
  thread: string,
  pipes: readonly string[],
): Lane['tracks'] {
  const own = activities
    .filter((activity) => activity.thread === thread && activity.kind !== 'gate')
    .sort((a, b) => a.begin - b.begin || b.end - a.end);
  const barOf = (activity: Activity): Bar => {
    const { kind, pipe, begin, end } = activity;
    const isInside = (other: Activity) => other !== activity && other.begin >= begin && other.end <= end;
    return {
      begin,
      end,
      className: pipe === undefined ? kind : `${kind} pipe-${pipes.indexOf(pipe)}`,
      labels: labelsOf(activity, threads.includes('Render')),
      // A thread that waits may run other work meanwhile, which is painted over the wait.
      isCovered: WAITS.includes(kind) && own.some(isInside),
    };
  };
  return kinds.map((kind) => ({ row: 0, bars: own.filter((activity) => activity.kind === kind).map(barOf) }));
}

/**
 * The gates and joins, in order, each at its `end`. A sync scope reopens the pipes for the rest of the frame, and such
 * an empty window would only confuse, so it is left out while another has work.
 */
function gatesAndJoins(activities: readonly Activity[]): Activity[] {
  const all = activities
    .filter(({ kind }) => kind === 'gate' || kind === 'join')
    // A worker may start on a pipe before the render thread has left the gate.
    .map((edge) => (edge.kind === 'gate' ? { ...edge, end: edge.begin } : edge))
    .sort((a, b) => a.end - b.end);
  const batches = activities.filter(({ kind }) => kind === 'batch');
  const used = all.filter((edge, index) => {
    const [gate, join] = edge.kind === 'gate' ? [edge, all[index + 1]] : [all[index - 1], edge];
    return batches.some(({ end }) => end >= (gate?.begin ?? -Infinity) && end <= (join?.end ?? Infinity));
  });
  return used.length > 0 ? used : all;
}

/** From each gate to its join: the only time that pipes may run. */
function windowsOf(
  { activities, begin, end }: Excerpt,
  threads: readonly string[],
): { shadings?: Shading[]; marks?: Mark[] } {
  const edges = gatesAndJoins(activities);
  const lastLane = threads.findLastIndex((thread) => thread.startsWith('Worker'));
  if (edges.length === 0 || lastLane < 0) return {};
  const lanes = { firstLane: threads.indexOf(edges[0].thread), lastLane };
  const shadings = edges.flatMap((edge, index) => {
    if (edge.kind === 'gate') return { ...lanes, begin: edge.end, end: edges[index + 1]?.end ?? end };
    // A first join closes a window that opened before the excerpt.
    return index === 0 ? { ...lanes, begin, end: edge.end } : [];
  });
  const marks = edges
    .filter((edge) => edge.end <= end)
    .map(({ kind, end: time }) => ({ time, lastLane, label: kind, className: kind }));
  return { shadings, marks };
}

/** Numbers the steps of the first frame, as the text under the chart does. */
function stepsOf({ activities, replay, firstFrame }: Excerpt, threads: readonly string[]): Badge[] {
  const longest = (some: Activity[]) => some.sort((a, b) => b.end - b.begin - (a.end - a.begin)).at(0);
  const replayed = activities.filter(({ begin, end }) => begin >= replay.begin && end <= replay.end);
  const present = activities.find(({ name, count }) => name === 'Present' && count === firstFrame);
  const join = replayed.find(({ kind }) => kind === 'join');
  const translated = activities.find(
    ({ name, begin }) => name.startsWith('Translate') && begin >= (join?.end ?? replay.begin),
  );
  const steps = [
    activities.find(({ kind, count }) => kind === 'frame' && count === firstFrame),
    replayed.find(({ kind }) => kind === 'gate'),
    longest(replayed.filter(({ pipe }) => pipe !== undefined)),
    join && { ...join, begin: join.end },
    longest(replayed.filter(({ kind, pipe }) => kind === 'command' && pipe === undefined)),
    translated ?? present,
  ];
  return steps.flatMap((step, index) =>
    step ? { time: step.begin, lane: threads.indexOf(step.thread), number: index + 1 } : [],
  );
}
