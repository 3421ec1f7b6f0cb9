// The null back end, with switches that let a test pause the GPU or the creator, fail a creation and lose the device.
import { RenderpipeError, setting } from 'renderpipe';
import { NullDriver } from '../../../dist/backends/null/driver.js';
import { RENDER_THREAD, RHI_THREAD } from '../../../dist/base/context.js';
import { allocateZeroed } from '../../../dist/memory/heap.js';
import { loadText } from '../../../dist/memory/text.js';
import { i32, layout } from '../../../dist/memory/views.js';
import { defineBackend, describe } from '../../../dist/rhi/driver/index.js';
import { intern } from '../../../dist/threads/names.js';
import { areParked, Thread, threadRecord } from '../../../dist/threads/table.js';

const Switch = layout(
  'driver',
  'gpuPaused',
  'contentsPaused',
  'creatorWaiting',
  'lost',
  'translationPaused',
  'translatorWaiting',
  'laterPassBegun',
  'secondariesBegun',
);

class ControlledDriver extends NullDriver {
  async open() {
    const device = await super.open();
    const shared = allocateZeroed(Switch.words * 4);
    i32[shared + Switch.driver] = device.shared;
    const separate = setting('rhi.device') === 'three queues';
    const features = setting('rhi.device') === 'no features' ? [] : device.features;
    return { ...device, shared, features, computeQueue: separate, transferQueue: separate };
  }

  async attach(shared) {
    this.switches = shared;
    await super.attach(i32[shared + Switch.driver]);
    this.before('writeTexture', (texture) => {
      if (describe(texture, 'texture').label !== 'paused') return;
      this.set('creatorWaiting', 1);
      Atomics.wait(i32, shared + Switch.contentsPaused, 1);
    });
    this.before('insertDebugMarker', (text) => {
      if (loadText(text) !== 'paused' || !this.get('translationPaused')) return;
      this.set('translatorWaiting', 1);
      Atomics.wait(i32, shared + Switch.translationPaused, 1);
    });
    this.before('beginRenderPass', ({ label }) => label === 'later' && this.set('laterPassBegun', 1));
    this.before('beginSecondary', () => Atomics.add(i32, shared + Switch.secondariesBegun, 1));
  }

  detach() {
    this.switches = 0;
    super.detach();
  }

  before(command, action) {
    const original = this.encoder[command].bind(this.encoder);
    this.encoder[command] = (...fields) => {
      action(...fields);
      original(...fields);
    };
  }

  create(resource, description) {
    if (description.label === 'too big') throw new RenderpipeError('RP_OUT_OF_MEMORY', 'the device is full.');
    super.create(resource, description);
  }

  submit(...parts) {
    if (this.get('lost')) throw new RenderpipeError('RP_DEVICE_LOST', 'the test lost the device.');
    super.submit(...parts);
  }

  completed(queue) {
    return this.get('gpuPaused') ? 0 : super.completed(queue);
  }

  get(name) {
    return Atomics.load(i32, this.switches + Switch[name]);
  }

  set(name, value) {
    Atomics.store(i32, this.switches + Switch[name], value);
    Atomics.notify(i32, this.switches + Switch[name]);
  }
}

let driver;

/**
 * A resource labelled "too big" always fails. With `rhi.device: 'three queues'` the device has them all, and with
 * `'no features'` it has none of those.
 */
export const controlledBackend = {
  ...defineBackend('null', async () => {
    driver = new ControlledDriver(true);
    return driver;
  }),
  takeLog: () => driver.takeLog(),
  isAttached: () => driver.switches !== 0,
  pauseGpu: (paused) => driver.set('gpuPaused', Number(paused)),
  /** Stops the creator in the contents of a texture labelled "paused". */
  pauseContents: (paused) => driver.set('contentsPaused', Number(paused)),
  creatorIsPaused: () => driver.get('creatorWaiting') === 1,
  /** Stops whichever thread translates a debug marker that says "paused". */
  pauseTranslation: (paused) => driver.set('translationPaused', Number(paused)),
  translationIsPaused: () => driver.get('translatorWaiting') === 1,
  /** Whether a pass labelled "later" has been translated. */
  laterPassBegun: () => driver.get('laterPassBegun') === 1,
  secondariesBegun: () => driver.get('secondariesBegun'),
  renderThreadIsAsleep: () => areParked(1 << RENDER_THREAD),
  executorIsAsleep: () => areParked(1 << RHI_THREAD),
  executorAwaitsUpload: () =>
    i32[threadRecord(RHI_THREAD) + Thread.waitingFor] === intern('label', 'an upload to be filled'),
  loseDevice: () => driver.set('lost', 1),
};
