// Judges outcomes: Dawn's against what the case expects, then ours against Dawn's. Messages are shown, never compared.
import { inspect, isDeepStrictEqual } from 'node:util';

const show = (value) => inspect(value, { breakLength: Number.POSITIVE_INFINITY, depth: 5 });
const firstLine = (text) => String(text).split('\n')[0].slice(0, 240);
const hex = (data, from) =>
  Buffer.from(data.subarray(from, from + 16))
    .toString('hex')
    .replace(/.{8}(?!$)/g, '$& ');
const keysOf = ({ refusals }) => refusals.map(({ how }) => how);

export function showStep({ refusals }) {
  const lines = refusals.map(({ how, message }) => `${how}: ${firstLine(message)}`);
  return lines.join('\n          ') || 'accepted';
}

function* unmetExpectations({ steps, notes, bytes }) {
  if (steps.length + notes.length + bytes.length === 0) yield 'the case records nothing';
  for (const step of steps) {
    if (step.expected !== undefined && step.expected !== (step.refusals[0]?.how ?? null)) {
      yield `step "${step.label}" expects ${step.expected ?? 'no refusal'} of Dawn, not: ${showStep(step)}`;
    }
  }
  for (const { label, value, expected } of notes) {
    if (expected !== undefined && !isDeepStrictEqual(value, expected)) {
      yield `"${label}" expects ${show(expected)} of Dawn, not ${show(value)}`;
    }
  }
  for (const { label, data, holds } of bytes) {
    const found = data.length === 0 ? 'nothing' : data.some(Boolean) ? 'data' : 'zeros';
    if (holds !== 'anything' && holds !== found) yield `"${label}" expects ${holds} of Dawn, not ${found}`;
  }
}

const both = (what, dawn, ours) => `${what}\n    Dawn: ${dawn}\n    ours: ${ours}`;

const DIFFERENCE_IN = {
  steps: (dawn, ours) =>
    !isDeepStrictEqual(keysOf(dawn), keysOf(ours)) &&
    both(`step "${dawn.label}"`, showStep(dawn), showStep(ours)),
  notes: (dawn, ours) =>
    !isDeepStrictEqual(dawn.value, ours.value) && both(`"${dawn.label}"`, show(dawn.value), show(ours.value)),
  bytes({ label, data }, { data: ours }) {
    if (data.length !== ours.length) return both(`length of "${label}"`, data.length, ours.length);
    const wrong = [...data.keys()].filter((index) => data[index] !== ours[index]);
    const from = wrong[0] & ~3;
    const what = `"${label}": ${wrong.length} of ${data.length} bytes differ; from ${from}:`;
    return wrong.length > 0 && both(what, hex(data, from), hex(ours, from));
  },
};

function* differences(dawn, ours) {
  for (const [kind, differenceIn] of Object.entries(DIFFERENCE_IN)) {
    const [wanted, found] = [dawn[kind], ours[kind]];
    if (wanted.length !== found.length) yield both(`number of ${kind}`, wanted.length, found.length);
    yield* wanted.map((item, index) => found[index] && differenceIn(item, found[index])).filter(Boolean);
  }
}

/** Every reason for which a case fails, as text. */
export function problemsOf(dawn, ours) {
  const faults = (side, { failure, stray }) =>
    (failure ? [failure] : stray).map((text) => `${side}: ${text}`);
  const problems = [...faults('Dawn', dawn), ...faults('ours', ours)];
  if (!dawn.failure) problems.push(...unmetExpectations(dawn));
  if (!dawn.failure && !ours.failure) problems.push(...differences(dawn, ours));
  return problems;
}
