// One side's process. It loads the module named by its argument, and answers each case's name with its outcome.
import { CASES } from '../cases/index.js';
import { randomCase } from '../random/program.js';
import { Kit } from './kit.js';
import { Recorder } from './recorder.js';
import { watchCalls } from './watch.js';

const FEATURES =
  `depth32float-stencil8 texture-compression-bc texture-compression-etc2 texture-compression-astc
  timestamp-query indirect-first-instance rg11b10ufloat-renderable bgra8unorm-storage float32-filterable
  float32-blendable clip-distances`.split(/\s+/);

Error.stackTraceLimit = 6;
const { create, globals } = await import(process.argv[2]);
const gpu = create([]);
const byName = new Map(CASES.map((item) => [item.name, item]));
let recorder = new Recorder(globals);
watchCalls(globals, (name, call) => recorder.around(name, call));

async function openDevice(requiredFeatures) {
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error("No adapter. SwiftShader comes with Debian's chromium package.");
  const device = await adapter.requestDevice({ requiredFeatures });
  device.addEventListener('uncapturederror', ({ error }) => recorder.stray('uncaptured', error));
  return device;
}

const devices = [await openDevice(FEATURES), await openDevice([])];

async function run({ name, seed }) {
  recorder = new Recorder(globals);
  const kit = new Kit(recorder, { gpu, globals, device: devices[0], plainDevice: devices[1] });
  for (const device of devices) device.pushErrorScope('validation');
  try {
    await (seed === undefined ? byName.get(name) : randomCase(seed)).run(kit);
  } catch (error) {
    recorder.outcome.stray.push(`the case threw: ${error.stack ?? error.message}`);
  }
  for (const device of devices) {
    // The layer's messages about this case's work must not be laid to the next case.
    await device.queue.onSubmittedWorkDone();
    const error = await device.popErrorScope();
    if (error) recorder.stray('outside a step', error);
  }
  await kit.settleOwnDevices();
  const outcome = await recorder.finish();
  kit.destroyOwned();
  return outcome;
}

process.on('message', async (request) => process.send(await run(request)));
process.on('disconnect', () => {
  for (const device of devices) device.destroy();
  // Dawn would keep the process alive.
  process.exit();
});
process.send('ready');
