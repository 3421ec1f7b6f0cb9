// Work of a known structure. Each body states what it costs in a span, and takes no time to speak of.
import * as rp from 'renderpipe';
import { defineTraceSpan } from 'renderpipe/trace';

const { t } = rp;
const spans = new Map();

export function cost(name, units) {
  if (!spans.has(name)) spans.set(name, defineTraceSpan('task', `Cost of ${name}`));
  spans.get(name).end(spans.get(name).begin(), units);
}

const args = { name: t.string, units: t.u32 };
const run = ({ name, units }) => cost(name, units);

export const Costly = rp.defineCommand({ name: 'Costly', args, run });
export const CostlyTask = rp.defineTask({ name: 'CostlyTask', args, run });
export const CostlyLoop = rp.defineLoop({ name: 'CostlyLoop', args, run });

export const Fork = rp.defineCommand({
  name: 'Fork',
  args: { blocks: t.bool },
  run({ blocks }) {
    cost('before', 2);
    if (!blocks) return void rp.launchFor(CostlyLoop, 4, { name: 'range', units: 5 }, { nested: true });
    rp.parallelFor(CostlyLoop, 4, { name: 'range', units: 5 });
  },
});

export const RecordCostly = rp.defineLoop({
  name: 'RecordCostly',
  run() {
    cost('recording', 5);
    rp.enqueue(Costly, { name: 'recorded', units: 1 });
  },
});

const CostlyPass = rp.definePassTask({ name: 'CostlyPass', kind: 'copy', run: () => cost('pass', 7) });

export const LaunchPasses = rp.defineCommand({
  name: 'LaunchPasses',
  needs: 'immediate',
  run(_, immediate) {
    for (let pass = 0; pass < 3; pass++) immediate.launchPass(CostlyPass, {});
  },
});
