import type { RenderpipeError } from '../../base/errors.js';
import { setting } from '../../base/settings/values.js';
import {
  type CommandBuffer,
  type Description,
  type Driver,
  type Encoder,
  featureNames,
  type OpenedDevice,
  type Queue,
} from '../../rhi/driver/index.js';
import { findAdapter, limitsOf, openDevice } from './adapter.js';
import { Gpu } from './gpu.js';

/** Only the executor, which is also the creator, has a device. On the other threads there is nothing to do. */
export class WebGpuDriver implements Driver {
  gpu!: Gpu;

  async open(): Promise<OpenedDevice> {
    const { api, adapter, info } = await findAdapter(setting('rhi.device'));
    const device = await openDevice(adapter);
    this.gpu = new Gpu(api, device);
    return {
      shared: 0,
      info,
      features: featureNames.filter((name) => device.features.has(name)),
      limits: limitsOf(device),
      computeQueue: false,
      transferQueue: false,
      threaded: false,
      ringsWhenDone: true,
    };
  }

  async attach(): Promise<void> {}

  detach(): void {
    this.gpu?.close();
  }

  /** The device went in `detach`, since this may run on another thread. */
  close(): void {}

  get encoder(): Encoder {
    return this.gpu.encoder;
  }

  create(resource: number, description: Description): Promise<void> | undefined {
    return this.gpu.resources.create(resource, description);
  }

  destroy(resource: number, description: Description): void {
    this.gpu.resources.destroy(resource, description);
  }

  submit(
    _queue: Queue,
    primaries: readonly CommandBuffer[],
    _waits: readonly number[],
    signal: number,
  ): void {
    this.gpu.submit(primaries, signal);
  }

  present(texture: number, surface: number, signal: number): void {
    this.gpu.present(texture, surface, signal);
  }

  completed(): number {
    return this.gpu.completed;
  }

  retire(commandBuffer: CommandBuffer): RenderpipeError | undefined {
    return this.gpu.retire(commandBuffer);
  }
}
