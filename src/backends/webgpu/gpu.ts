// The WebGPU device, on the one thread that has it: the executor. WebGPU answers through promises, so that thread
// returns to its event loop between rounds of work, and each answer wakes it.
import { hasCanvases } from '#webgpu-api';
import { context } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import type { CommandBuffer } from '../../rhi/driver/index.js';
import { reportError } from '../../tasks/faults.js';
import { failRuntime, ring } from '../../threads/table.js';
import { Blitter } from './blitter.js';
import { type Recording, WebGpuEncoder } from './encoder.js';
import { beginScopes, endScopes, refusal } from './error-scopes.js';
import { Objects } from './objects.js';
import { QueuePoller } from './queue-poller.js';
import { Resources } from './resources.js';
import { Staging } from './staging.js';

const MAP_MODE_READ = 0x1;
/** How many distinct errors are reported. An error in one frame repeats in every frame, and causes many others. */
const MAX_REPORTS = 32;

export class Gpu {
  readonly resources: Resources;
  readonly encoder: WebGpuEncoder;
  /** The value of the one timeline. It reaches a submit's value when that has run and its readbacks are mapped. */
  completed = 0;
  private readonly api: GPU;
  private readonly device: GPUDevice;
  private readonly objects = new Objects();
  private readonly staging: Staging;
  private readonly blitter: Blitter;
  private readonly poller: QueuePoller;
  /** The mounted canvases, by surface. Each gets its context when it is first presented to. */
  private readonly canvases = new Map<
    number,
    { readonly canvas: OffscreenCanvas; context?: GPUCanvasContext }
  >();
  private readonly reported = new Set<string>();
  private lastSubmit: Promise<unknown> = Promise.resolve();
  private isClosed = false;

  constructor(api: GPU, device: GPUDevice) {
    this.api = api;
    this.device = device;
    this.staging = new Staging(device);
    this.blitter = new Blitter(device);
    this.poller = new QueuePoller(device.queue);
    this.resources = new Resources(device, this.objects);
    this.encoder = new WebGpuEncoder(device, this.objects, this.staging, this.blitter);
    device.lost.then(({ message }) => this.lose(message));
    // Safari has no onuncapturederror.
    device.addEventListener('uncapturederror', (event) => {
      event.preventDefault();
      this.reportOnce(refusal(event.error));
    });
  }

  close(): void {
    this.isClosed = true;
    this.poller.stop();
    this.device.destroy();
    for (const surface of this.canvases.keys()) this.removeCanvas(surface);
  }

  addCanvas(surface: number, canvas: OffscreenCanvas): void {
    this.canvases.set(surface, { canvas });
  }

  removeCanvas(surface: number): void {
    this.canvases.get(surface)?.context?.unconfigure();
    this.canvases.delete(surface);
  }

  submit(primaries: readonly CommandBuffer[], signal: number): void {
    const recordings = primaries.map((primary) => this.encoder.recordings.get(primary) as Recording);
    const runs = recordings.map((recording) => this.run(recording));
    this.staging.recycle(recordings.flatMap(({ stagingBuffers }) => stagingBuffers));
    this.signalAfter(runs, signal);
  }

  /** Each is submitted alone, since one invalid command buffer voids its whole submit. */
  private async run(recording: Recording): Promise<void> {
    const { device } = this;
    beginScopes(device);
    device.queue.submit([recording.commands]);
    for (const temporary of recording.temporaries) temporary.destroy();
    const mappings = Promise.allSettled(
      recording.readbacks.map(({ buffer }) => buffer.mapAsync(MAP_MODE_READ)),
    );
    const [refused, firstError, mapped] = await Promise.all([
      endScopes(device),
      recording.firstError,
      mappings,
    ]);
    const cause = firstError ?? refused;
    const error = cause === null ? undefined : refusal(cause);
    if (error !== undefined) this.reportOnce(error);
    if (refused !== null) {
      recording.failure = error;
      this.staging.discard(recording.stagingBuffers);
    } else for (const mapping of mapped) if (mapping.status === 'rejected') throw mapping.reason;
  }

  present(handle: number, surface: number, signal: number): void {
    const { device } = this;
    const target = this.canvases.get(surface);
    if (target !== undefined) {
      const texture = this.objects.texture.get(handle);
      const { width, height, format: sourceFormat } = texture.description;
      const format = this.api.getPreferredCanvasFormat();
      const { canvas } = target;
      // The canvas takes the picture's size in the same turn as the picture, so resizing shows no blank frame.
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      if (target.context === undefined) {
        target.context = canvas.getContext('webgpu') as unknown as GPUCanvasContext;
        target.context.configure({ device, format, alphaMode: 'premultiplied' });
      }
      const commands = device.createCommandEncoder({ label: 'Present' });
      const view = target.context.getCurrentTexture().createView();
      this.blitter.draw(
        commands,
        sourceFormat.endsWith('srgb') ? 'showSrgb' : 'show',
        texture.view(0, 0),
        view,
        format,
      );
      device.queue.submit([commands.finish()]);
    } else if (!hasCanvases) {
      const advice = 'Read the picture back, or use the Vulkan back end.';
      this.reportOnce(
        new RenderpipeError('RP_UNSUPPORTED', `WebGPU in Node cannot present to a window. ${advice}`),
      );
    }
    this.signalAfter([], signal);
  }

  retire(commandBuffer: CommandBuffer): RenderpipeError | undefined {
    const { recordings } = this.encoder;
    const recording = recordings.get(commandBuffer);
    for (const { buffer, deliver } of recording?.readbacks ?? []) {
      if (buffer.mapState === 'mapped') deliver(new Uint8Array(buffer.getMappedRange()));
      buffer.destroy();
    }
    recordings.delete(commandBuffer);
    return recording?.failure;
  }

  private signalAfter(mappings: readonly Promise<void>[], signal: number): void {
    this.lastSubmit = Promise.all([
      this.lastSubmit,
      this.device.queue.onSubmittedWorkDone(),
      ...mappings,
    ]).then(
      () => {
        this.completed = signal;
        if (!this.isClosed) ring(context.thread);
      },
      (error: Error) => this.lose(error.message),
    );
    this.poller.pollUntil(this.lastSubmit);
  }

  private lose(reason: string): void {
    if (this.isClosed) return;
    const because = reason.trim().replace(/\.$/, '') || 'no reason was given';
    failRuntime(
      new RenderpipeError(
        'RP_DEVICE_LOST',
        `the WebGPU device was lost (${because}). Close the runtime, and start another.`,
      ),
    );
  }

  private reportOnce(error: RenderpipeError): void {
    if (this.isClosed || this.reported.size === MAX_REPORTS || this.reported.has(error.message)) return;
    this.reported.add(error.message);
    reportError(error);
  }
}
