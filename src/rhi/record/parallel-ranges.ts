// The ranges of a `drawParallel`. A worker records each into an RHI list of its own, which has one step.
import { setting } from '../../base/settings/values.js';
import { type Address, i32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { t } from '../../schema/types.js';
import { defineTask } from '../../tasks/define.js';
import { launchSecondary, minDrawsPerChunk, secondariesAllowed } from '../execute/translation.js';
import type { Thrown } from '../host.js';
import type { DrawEncoder, DrawLoop, DrawRange } from '../lists.js';
import { canBeSplit, passCodec } from '../pass-codec.js';
import { dropHolds } from '../resources/lifetime.js';
import { Row, rowOf, State } from '../resources/table.js';
import { recordSpan } from '../spans.js';
import { PassRecorder } from './draws.js';
import { finisherArgs, launchRecorder } from './launch-recorder.js';
import {
  createListRow,
  discardSteps,
  List,
  ListKind,
  listRowOf,
  markFinished,
  Part,
  Step,
  setEvent,
  storeCause,
  Use,
} from './list-row.js';

/** More than one, so that a thread which starts late does not delay the whole pass. */
export const MAX_RANGES_PER_THREAD = 2;

export const drawRangeType = t.struct({
  list: t.i32,
  pass: t.i32,
  dynamic: t.array(t.array(t.f64)),
  begin: t.i32,
  end: t.i32,
});

/** Starts the recording of one range, and returns the range's list. */
export function launchRange<Args>(loop: DrawLoop<Args>, args: Args, range: Omit<DrawRange, 'list'>): number {
  const list = createListRow(ListKind.range, loop.name);
  launchRecorder(list, () => loop.launch(args, { list, ...range }), finishRange);
  return list;
}

export function recordRange({ list, pass, dynamic }: DrawRange, record: (draws: DrawEncoder) => void): void {
  const began = recordSpan.begin();
  const draws = new PassRecorder(listRowOf(list), passCodec.load(pass), -1);
  draws.dynamic.restore(dynamic);
  let failure: Thrown | undefined;
  try {
    record(draws);
  } catch (thrown) {
    failure = { thrown };
    throw thrown;
  } finally {
    const step = draws.commitPass(pass);
    if (failure !== undefined) discardSteps([step], storeCause(listRowOf(list), failure.thrown));
    recordSpan.end(began, i32[step + Step.weight]);
  }
}

/** Finishes a range's list, and starts to translate it if that need not wait for the executor. */
const finishRange = defineTask({
  name: 'RHI finish range',
  args: finisherArgs,
  run({ list }) {
    const row = listRowOf(list);
    const step = i32[row + List.firstStep];
    try {
      if (step === 0 || !canTranslateNow(step)) return;
      const { job, event } = launchSecondary(
        i32[step + Step.pass],
        [i32[i32[step + Step.parts] + Part.stream]],
        i32[step + Step.weight],
      );
      i32[step + Step.secondary] = job;
      setEvent(step + Step.after, event);
    } finally {
      markFinished(row);
      dropHolds(1);
    }
  },
});

function canTranslateNow(step: Address): boolean {
  if (i32[step + Step.discarded] || i32[step + Step.weight] < minDrawsPerChunk()) return false;
  if (!setting('rhi.pairedTranslation') || !secondariesAllowed() || !canBeSplit(i32[step + Step.pass]))
    return false;
  for (let index = 0; index < i32[step + Step.useCount]; index++) {
    const resource = i32[i32[step + Step.uses] + index * Use.words + Use.resource];
    const state = atomics.load(i32, rowOf(resource) + Row.state);
    if (state !== State.created && state !== State.replaced) return false;
  }
  return true;
}
