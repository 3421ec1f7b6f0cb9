// The queue. Its writes go into one RHI list, which is submitted ahead of the next command buffers.
import type { TexelLayout } from '../core.js';
import { copyImage } from './canvas/image-copies.js';
import { GPUCommandBuffer } from './encoders/command-encoder.js';
import { asBuffer } from './encoders/draws.js';
import { COMMAND_BYTES, type ListRecording } from './encoders/recording.js';
import { dataLayout, layoutOf, textureInfo } from './encoders/texel-copies.js';
import { GPUValidationError, operationError, refuse } from './errors.js';
import { bytesOf, extent, instance, sequence, type Triple, u64 } from './idl/convert.js';
import type { DeviceEvents, Owner } from './owner.js';
import { GPUBuffer, PART_BYTES } from './resources/buffer.js';
import type { TextureState } from './resources/texture.js';
import { GPUObjectBase, STATE, State } from './state.js';

const EVENTS = Symbol('events');

const commandBuffers = sequence(instance(GPUCommandBuffer));

/** Some of what the recordings use is still being built. The render thread drops them all if that fails. */
function watchSubmit(owner: Owner, recordings: readonly ListRecording[]): number[] {
  const { scope, host } = owner;
  host.builds.defer(() => {
    const invalid = recordings.find(({ error }) => error !== undefined);
    if (invalid !== undefined)
      owner.deliver(new GPUValidationError(`submit(): ${invalid.invalidity}`), scope);
  });
  // With their parts, since the RHI does not know that a layout from a pipeline fails with that pipeline.
  const suspects = new Set<State>(recordings);
  for (const { parts } of suspects)
    for (const part of parts) if (part.isPending && part.isHeld) suspects.add(part);
  return [...suspects].slice(recordings.length).map(({ handle }) => handle);
}

function submit(owner: Owner, buffers: readonly GPUCommandBuffer[]): void {
  const { host } = owner;
  owner.activate();
  host.builds.settle();
  const recordings = buffers.map((buffer) => {
    const recording =
      buffer[STATE].recording ?? refuse(`${buffer[STATE]} is from an encoder that was finished before.`);
    recording.checkForSubmit(owner);
    return recording;
  });
  const suspects = recordings.some(({ isPending }) => isPending) ? watchSubmit(owner, recordings) : [];
  const lists = recordings.map((recording) => recording.handOver());
  host.submit(lists, suspects, suspects.length > 0 ? host.builds.seal() : undefined);
  host.weigh(recordings.reduce((sum, { weight }) => sum + weight, 0));
}

function writeTexels({ owner: { host }, handle }: TextureState, data: Uint8Array, layout: TexelLayout): void {
  host.writes.writeTexture(handle, data, layout);
  host.weigh(COMMAND_BYTES + data.length);
}

/** Some rows of one layer at a time, so that the heap has room for a texture of any size. */
function writeTexelsInParts(
  texture: TextureState,
  data: Uint8Array,
  layout: TexelLayout,
  [x, y, z]: Triple,
  [width, height, layers]: Triple,
): void {
  const { blockHeight, depth, stencil } = texture.traits;
  const { bytesPerRow = 0, rowsPerImage = 0 } = layout;
  // The first part would otherwise be written before the RHI has refused the last.
  writeTexels(texture, new Uint8Array(), { ...layout, origin: [x, y, z + layers], size: [width, height, 0] });
  const rows = height / blockHeight;
  const mostRows = depth || stencil ? rows : Math.ceil(PART_BYTES / bytesPerRow);
  for (let layer = 0; layer < layers; layer++) {
    for (let row = 0; row < rows; row += mostRows) {
      const count = Math.min(mostRows, rows - row);
      const start = (layer * rowsPerImage + row) * bytesPerRow;
      writeTexels(texture, data.subarray(start, start + count * bytesPerRow), {
        ...layout,
        origin: [x, y + row * blockHeight, z + layer],
        size: [width, count * blockHeight, 1],
      });
    }
  }
}

export class GPUQueue extends GPUObjectBase {
  /** Keeps the device's listeners for a program that holds only its queue. */
  readonly [EVENTS]: DeviceEvents;

  constructor(owner: Owner, label: string, events: DeviceEvents) {
    super(new State(owner, 'queue', label));
    this[EVENTS] = events;
  }

  submit(given: Iterable<GPUCommandBuffer>): void {
    const { owner } = this[STATE];
    const buffers = commandBuffers(given, 'the command buffers');
    if (owner.attempt('submit()', () => submit(owner, buffers))) return;
    for (const buffer of buffers) buffer[STATE].recording?.drop();
  }

  onSubmittedWorkDone(): Promise<void> {
    const { owner } = this[STATE];
    return new Promise((resolve) => owner.inTurn(owner.host.workDone(), () => resolve()));
  }

  writeBuffer(
    givenBuffer: GPUBuffer,
    givenOffset: number,
    data: unknown,
    givenStart = 0,
    givenLength?: number,
  ): void {
    const { owner } = this[STATE];
    const buffer = (givenBuffer instanceof GPUBuffer ? givenBuffer : asBuffer(givenBuffer, 'the buffer'))[
      STATE
    ];
    const offset = u64(givenOffset, 'the offset');
    const [all, elementBytes] = bytesOf(data, 'the data');
    const start = u64(givenStart, 'the offset in the data') * elementBytes;
    const length =
      givenLength === undefined ? all.length - start : u64(givenLength, 'the size') * elementBytes;
    if (length < 0 || start + length > all.length || length % 4 !== 0)
      throw operationError(
        `writeBuffer(): ${length} bytes from ${start} are not whole words within the data's ${all.length}.`,
      );
    try {
      owner.activate();
      buffer.requireUsable(owner);
      if (buffer.findMapped() !== undefined) refuse(`${buffer} is mapped. Unmap it first.`);
      buffer.requireUsage('COPY_DST');
      buffer.sizeOf(offset, length);
      buffer.upload(offset, length === all.length ? all : all.subarray(start, start + length));
    } catch (thrown) {
      owner.report(owner.errorFor(thrown, 'writeBuffer()'));
    }
  }

  writeTexture(
    givenTarget: GPUTexelCopyTextureInfo,
    data: unknown,
    givenLayout: GPUTexelCopyBufferLayout,
    givenSize: GPUExtent3D,
  ): void {
    const { owner } = this[STATE];
    const target = textureInfo(givenTarget, 'the target');
    const [all] = bytesOf(data, 'the data');
    const [rows, size] = [dataLayout(givenLayout, 'the layout'), extent(givenSize, 'the size')];
    owner.attempt('writeTexture()', () => {
      const texture = target.texture[STATE];
      owner.activate();
      texture.requireUsable(owner);
      const { layout, bytes } = layoutOf(target, rows, size, 'COPY_DST');
      if (rows.offset + bytes > all.length)
        refuse(`${bytes} bytes at offset ${rows.offset} lie outside the ${all.length} of the data.`);
      const texels = all.subarray(rows.offset, rows.offset + bytes);
      if (bytes <= PART_BYTES) writeTexels(texture, texels, layout);
      else writeTexelsInParts(texture, texels, layout, target.origin, size);
    });
  }

  copyExternalImageToTexture(
    source: GPUCopyExternalImageSourceInfo,
    target: GPUCopyExternalImageDestInfo,
    size: GPUExtent3D,
  ): void {
    copyImage(this[STATE].owner, source, target, size);
  }
}
