// The RHI's commands that move data, as WebGPU calls. pass-encoder.ts opens and closes passes, and draw-encoder.ts has
// the commands inside them.
import { RenderpipeError } from '../../base/errors.js';
import { type Address, u8 } from '../../memory/views.js';
import {
  type BufferTexelFields,
  BufferUsage,
  type CommandBuffer,
  choices,
  type Encoder,
  isDepthOrStencil,
  mipSize,
  nameOf,
  type RegionFields,
  replay,
  TextureUsage,
} from '../../rhi/driver/index.js';
import type { Blitter } from './blitter.js';
import { beginScopes, endScopes } from './error-scopes.js';
import type { Objects } from './objects.js';
import { PassEncoder } from './pass-encoder.js';
import type { Staging } from './staging.js';
import { copyRows, Region } from './texel-copies.js';

const MAP_READ = 0x1;
const QUERY_BYTES = 8;
/** By the bytes in a texel. */
const STAND_IN_FORMATS: Record<number, GPUTextureFormat> = { 1: 'r8uint', 2: 'r16uint', 4: 'r32uint' };

export interface PendingReadback {
  readonly buffer: GPUBuffer;
  /** Copies the mapped bytes to the shared heap. */
  deliver(bytes: Uint8Array): void;
}

export interface Recording {
  readonly commands: GPUCommandBuffer;
  readonly stagingBuffers: readonly GPUBuffer[];
  readonly readbacks: readonly PendingReadback[];
  /** To be destroyed once the commands are submitted. */
  readonly temporaries: readonly (GPUBuffer | GPUTexture)[];
  /** The first call that the device refused while this was recorded. */
  readonly firstError: Promise<GPUError | null>;
  /** Set when the device has refused to run the commands. */
  failure?: RenderpipeError;
}

function noSecondaries(): never {
  throw new Error('WebGPU has no secondary command buffers');
}

export class WebGpuEncoder extends PassEncoder implements Encoder {
  readonly recordings = new Map<CommandBuffer, Recording>();
  private readonly device: GPUDevice;
  private readonly staging: Staging;
  private readonly blitter: Blitter;
  private readonly readbacks: PendingReadback[] = [];
  private readonly temporaries: (GPUBuffer | GPUTexture)[] = [];
  private lastName = 0;

  constructor(device: GPUDevice, objects: Objects, staging: Staging, blitter: Blitter) {
    super(objects);
    this.device = device;
    this.staging = staging;
    this.blitter = blitter;
  }

  beginPrimary(): void {
    beginScopes(this.device);
    this.open(this.device.createCommandEncoder());
  }

  end(): CommandBuffer {
    this.lastName = (this.lastName % 0x7fffffff) + 1;
    this.recordings.set(this.lastName, {
      commands: this.finish(),
      stagingBuffers: this.staging.seal(),
      readbacks: this.readbacks.splice(0),
      temporaries: this.temporaries.splice(0),
      // It rejects only when the device is lost, which has a report of its own.
      firstError: endScopes(this.device).catch(() => null),
    });
    return this.lastName;
  }

  readonly beginSecondary = noSecondaries;
  readonly executeSecondaries = noSecondaries;

  /** WebGPU works out its own. */
  barriers(): void {}

  /** A WebGPU texture starts as zero. */
  clearTexture(): void {}

  /** So does a query. */
  clearOcclusionQueries(): void {}

  translate(stream: Address): void {
    replay(stream, this);
  }

  writeBuffer(buffer: number, offset: number, size: number, data: Address): void {
    const { staging } = this;
    if (size === 0) return;
    staging.put(u8, data * 4, size);
    this.outsidePass().copyBufferToBuffer(
      staging.buffer,
      staging.offset,
      this.objects.buffer.get(buffer),
      offset,
      size,
    );
  }

  writeTexture(...fields: [...RegionFields, data: Address]): void {
    const { staging } = this;
    const region = this.region(fields);
    const size = region.rows * region.paddedRowBytes;
    const start = fields[9] * 4;
    if (region.rowBytes === region.paddedRowBytes) staging.put(u8, start, size);
    else {
      const padded = new Uint8Array(size);
      copyRows(u8.subarray(start), region.rowBytes, padded, region.paddedRowBytes, region);
      staging.put(padded, 0, size);
    }
    this.outsidePass().copyBufferToTexture(
      region.paddedIn(staging.buffer, staging.offset),
      region.textureInfo,
      region.size,
    );
  }

  readBuffer(buffer: number, offset: number, size: number, target: Address): void {
    const mapped = this.readback(size, (bytes) => u8.set(bytes, target * 4));
    this.outsidePass().copyBufferToBuffer(this.objects.buffer.get(buffer), offset, mapped, 0, size);
  }

  readTexture(...fields: [...RegionFields, target: Address]): void {
    const region = this.readableRegion(fields);
    const mapped = this.readback(region.rows * region.paddedRowBytes, (bytes) =>
      copyRows(bytes, region.paddedRowBytes, u8.subarray(fields[9] * 4), region.rowBytes, region),
    );
    this.outsidePass().copyTextureToBuffer(region.textureInfo, region.paddedIn(mapped), region.size);
  }

  clearBuffer(buffer: number, offset: number, size: number): void {
    this.outsidePass().clearBuffer(this.objects.buffer.get(buffer), offset, size);
  }

  copyBufferToBuffer(
    source: number,
    sourceOffset: number,
    target: number,
    targetOffset: number,
    size: number,
  ): void {
    const { buffer } = this.objects;
    this.outsidePass().copyBufferToBuffer(
      buffer.get(source),
      sourceOffset,
      buffer.get(target),
      targetOffset,
      size,
    );
  }

  copyBufferToTexture(...fields: [...RegionFields, ...BufferTexelFields]): void {
    const commands = this.outsidePass();
    const region = this.region(fields);
    const first = isDepthOrStencil(region.format) ? this.colorStandIn(region) : region;
    first.copyWithBuffer(
      this.objects.buffer.get(fields[9]),
      fields.slice(9) as BufferTexelFields,
      (texels, bytes, size) => commands.copyBufferToTexture(bytes, texels, size),
    );
    if (first !== region) this.copyAcrossFormats(first, region);
  }

  copyTextureToBuffer(...fields: [...RegionFields, ...BufferTexelFields]): void {
    const commands = this.outsidePass();
    this.readableRegion(fields).copyWithBuffer(
      this.objects.buffer.get(fields[9]),
      fields.slice(9) as BufferTexelFields,
      (texels, bytes, size) => commands.copyTextureToBuffer(texels, bytes, size),
    );
  }

  copyTextureToTexture(
    ...fields: [...RegionFields, target: number, mipLevel: number, x: number, y: number, layer: number]
  ): void {
    const source = this.region(fields);
    const handle = fields[9];
    const target = this.region([...fields.slice(9), ...fields.slice(5, 9)]);
    if (isDepthOrStencil(source.format) && !(source.isWholeLayers && target.isWholeLayers)) {
      const problem = `WebGPU cannot copy part of a depth texture, so the copy to ${nameOf(handle)} was left out.`;
      throw new RenderpipeError('RP_UNSUPPORTED', `${problem} Copy whole levels of the same size.`);
    }
    this.outsidePass().copyTextureToTexture(source.textureInfo, target.textureInfo, source.size);
  }

  downsample(handle: number, mipLevel: number): void {
    const texture = this.objects.texture.get(handle);
    const { dimension, depth, layers, format } = texture.description;
    for (let layer = 0; layer < layers * mipSize(depth, mipLevel); layer++) {
      const [larger, smaller] = [texture.view(mipLevel - 1, layer), texture.view(mipLevel, layer)];
      if (dimension === '3d')
        this.blitter.draw(this.outsidePass(), 'halveVolume', larger, smaller, format, layer);
      else this.blitter.draw(this.outsidePass(), 'copy', larger, smaller, format);
    }
  }

  /** WebGPU takes the time only at the edge of a pass. */
  writeTimestamp(querySet: number, index: number): void {
    const timestampWrites = {
      querySet: this.objects.querySet.get(querySet),
      beginningOfPassWriteIndex: index,
    };
    this.outsidePass().beginComputePass({ timestampWrites }).end();
  }

  /** By way of another buffer, since WebGPU resolves only to multiples of 256 bytes. */
  resolveQuerySet(querySet: number, first: number, count: number, buffer: number, offset: number): void {
    const size = count * QUERY_BYTES;
    const resolved = this.temporaryBuffer(size, BufferUsage.QUERY_RESOLVE);
    const commands = this.outsidePass();
    commands.resolveQuerySet(this.objects.querySet.get(querySet), first, count, resolved, 0);
    commands.copyBufferToBuffer(resolved, 0, this.objects.buffer.get(buffer), offset, size);
  }

  private region([texture, mipLevel, x, y, layer, width, height, layers, aspect]: readonly number[]): Region {
    return new Region(
      this.objects.texture.get(texture).object,
      mipLevel,
      [x, y, layer],
      [width, height, layers],
      choices.aspect[aspect],
    );
  }

  private readableRegion(fields: readonly number[]): Region {
    const region = this.region(fields);
    if (!isDepthOrStencil(region.format)) return region;
    const { wholeLayers, textureInfo, size } = region;
    const standIn = this.colorStandIn(wholeLayers);
    this.copyAcrossFormats(wholeLayers, standIn);
    return new Region(
      standIn.textureInfo.texture,
      0,
      [textureInfo.origin[0], textureInfo.origin[1], 0],
      size,
    );
  }

  /** WebGPU copies depth and stencil only in whole layers, so they pass through a colour texture, which takes any part. */
  private colorStandIn({ size, blockBytes }: Region): Region {
    const usage = TextureUsage.COPY_SRC | TextureUsage.COPY_DST;
    const texture = this.device.createTexture({ size, format: STAND_IN_FORMATS[blockBytes], usage });
    this.temporaries.push(texture);
    return new Region(texture, 0, [0, 0, 0], size);
  }

  private copyAcrossFormats(source: Region, target: Region): void {
    const between = source.paddedIn(
      this.temporaryBuffer(source.rows * source.paddedRowBytes, BufferUsage.COPY_DST),
    );
    const commands = this.outsidePass();
    commands.copyTextureToBuffer(source.textureInfo, between, source.size);
    commands.copyBufferToTexture(between, target.textureInfo, source.size);
  }

  private temporaryBuffer(size: number, usage: number): GPUBuffer {
    const buffer = this.device.createBuffer({ size, usage: usage | BufferUsage.COPY_SRC });
    this.temporaries.push(buffer);
    return buffer;
  }

  private readback(size: number, deliver: PendingReadback['deliver']): GPUBuffer {
    const buffer = this.device.createBuffer({
      label: 'Readback',
      size,
      usage: MAP_READ | BufferUsage.COPY_DST,
    });
    this.readbacks.push({ buffer, deliver });
    return buffer;
  }
}
