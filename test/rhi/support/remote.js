// Runs a test's function on another thread, by sending its source. The function gets the kit and JSON values, and
// can use nothing else from the test's file.
import * as renderpipe from 'renderpipe';
import * as graph from 'renderpipe/graph';
import * as fixtures from './fixtures.js';
import * as passTasks from './pass-tasks.js';
import { recordAll } from './programs.js';

const { defineCommand, definePipe, defineRenderState, defineTask, enqueue, enqueueOnRhiThread, launch, t } =
  renderpipe;

const args = { source: t.string, values: t.string };
const pack = (body, values = {}) => ({ source: String(body), values: JSON.stringify(values) });
const call = ({ source, values }, list) =>
  new Function(`return ${source}`)()({ ...kit, list }, JSON.parse(values));

const answer = defineCommand({
  name: 'Answer',
  args,
  needs: 'immediate',
  returns: t.string,
  run: (given, list) => JSON.stringify(call(given, list) ?? null),
});
const read = defineCommand({ name: 'Read', args, needs: 'immediate', returns: t.uint8Array, run: call });
const immediate = defineCommand({ name: 'Immediate', args, needs: 'immediate', run: call });
const recorded = defineCommand({ name: 'Recorded', args, needs: 'rhi', run: call });
const plain = defineCommand({ name: 'Plain', args, run: call });
const task = defineTask({ name: 'Task', args, run: call });

export const pipes = { Alpha: definePipe('Alpha'), Beta: definePipe('Beta') };

export const onRender = async (body, values) => JSON.parse(await enqueue(answer, pack(body, values)));
export const readBack = (body, values) => enqueue(read, pack(body, values));
export const sendToRender = (body, values) => enqueue(immediate, pack(body, values));
export const sendToPipe = (name, body, values) => pipes[name].enqueue(recorded, pack(body, values));
export const onWorker = (body, values, options) => launch(task, pack(body, values), options);
const onRhiThread = (body, values) => enqueueOnRhiThread(plain, pack(body, values));

const kit = {
  ...renderpipe,
  ...graph,
  ...fixtures,
  ...passTasks,
  recordAll,
  onWorker,
  onRhiThread,
  send: sendToRender,
  kept: defineRenderState('kept', () => ({})),
};
