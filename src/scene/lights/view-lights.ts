// The lights of one view besides its sun, on the GPU. A few lie in the frame's uniforms, and every fragment takes them
// all. More lie in a storage buffer and are culled by cluster, which is done again only when they or the view change.
import {
  type BindGroupEntry,
  type BufferHandle,
  BufferUsage,
  device,
  RenderpipeError,
  setting,
} from '../../core.js';
import type { GraphBuilder } from '../../render-graph/index.js';
import { MAX_LIGHTS } from '../limits.js';
import { isRefused } from '../owned.js';
import type { Frame, PlacedLight } from '../render/frame.js';
import type { FrameUniforms } from '../render/uniforms.js';
import type { ViewLists } from '../render/view-lists.js';
import { LightFeature } from '../shaders/lights.js';
import { FEW_LIGHTS, FrameBinding, FrameStruct, LightStruct } from '../shaders/structs.js';
import { Clusters } from './clusters.js';
import { countOf, LightKind, LightRecord, packLights } from './records.js';

/** The records of a view's own lights, and then of those that models carry. */
function joinLights(own: Float64Array, carried: Iterable<PlacedLight>): Float64Array {
  const others: PlacedLight[] = [];
  for (const light of carried) {
    if (countOf(own) + others.push(light) <= MAX_LIGHTS) continue;
    throw new RenderpipeError(
      'RP_TOO_MANY_LIGHTS',
      `with those that its models carry, the scene has more lights than the limit of a sun and ${MAX_LIGHTS} others. Use fewer copies of those models, or hide their lights' nodes.`,
    );
  }
  if (others.length === 0) return own;
  const all = new Float64Array(own.length + others.length * LightRecord.length);
  all.set(own);
  all.set(packLights(others), own.length);
  return all;
}

/** Writes a light as a `LightStruct`, in render space. */
function writeLight(
  out: Float32Array,
  at: number,
  records: Float64Array,
  light: number,
  { camera, lampCount }: Frame,
  unit: number,
): void {
  const { position, color, cone } = LightStruct.at;
  const from = light * LightRecord.length;
  const isPlaced = records[from + LightRecord.kind] !== LightKind.directional;
  const isSpot = records[from + LightRecord.kind] === LightKind.spot;
  const outer = records[from + LightRecord.outer];
  const sharpness = isSpot ? 1 / Math.max(1e-3, records[from + LightRecord.inner] - outer) : 0;
  for (let i = 0; i < 3; i++) {
    const back = records[from + LightRecord.back + i];
    out[at + position + i] = isPlaced
      ? (records[from + LightRecord.position + i] - camera.eye[i]) / unit
      : back;
    out[at + color + i] = records[from + LightRecord.color + i] / (isPlaced ? unit * unit : 1);
    out[at + cone + i] = back * sharpness;
  }
  out[at + position + 3] = light < lampCount ? 2 + light : Number(isPlaced);
  out[at + color + 3] = isPlaced ? (unit / records[from + LightRecord.range]) ** 2 : 0;
  out[at + cone + 3] = isSpot ? -outer * sharpness : 1;
}

function areEqual(a: Float64Array, b: Float64Array): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

class GrowingBuffer {
  handle = 0 as BufferHandle;
  private bytes = 0;
  private readonly label: string;

  constructor(label: string) {
    this.label = label;
  }

  /** The old contents may be lost. */
  reserve(bytes: number): BufferHandle {
    if (this.handle !== 0 && bytes <= this.bytes) return this.handle;
    this.release();
    this.bytes = 2 ** Math.ceil(Math.log2(Math.max(bytes, 64)));
    const usage = BufferUsage.STORAGE | BufferUsage.COPY_DST;
    this.handle = device.createBuffer({ label: this.label, size: this.bytes, usage });
    return this.handle;
  }

  release(): void {
    if (this.handle) device.release(this.handle);
    this.handle = 0 as BufferHandle;
  }
}

export class ViewLights {
  /** The bits of `LightFeature` that these lights need. */
  features = 0;

  private readonly clusters = new Clusters();
  private readonly lightBuffer = new GrowingBuffer('lights');
  private readonly clusterBuffer = new GrowingBuffer('light clusters');
  /** What the buffers were filled from. */
  private stored: { readonly records: Float64Array; readonly culls: boolean } | undefined;

  get isRefused(): boolean {
    return isRefused(this.lightBuffer.handle) || isRefused(this.clusterBuffer.handle);
  }

  /** For the lit frame group. */
  get entries(): BindGroupEntry<BufferHandle, never>[] {
    return [
      { binding: FrameBinding.lights, buffer: this.lightBuffer.reserve(0) },
      { binding: FrameBinding.clusters, buffer: this.clusterBuffer.reserve(0) },
    ];
  }

  /** Call it for each frame, once the uniforms have been filled. */
  update(
    builder: GraphBuilder,
    frame: Frame,
    carried: Iterable<PlacedLight>,
    lists: ViewLists,
    { values, unit }: FrameUniforms,
  ): void {
    const { at } = FrameStruct;
    const records = frame.view === 'lit' ? joinLights(frame.lights, carried) : frame.lights.subarray(0, 0);
    const count = countOf(records);
    this.features = (count > 0 ? LightFeature.others : 0) | (count > FEW_LIGHTS ? LightFeature.clusters : 0);
    if (count <= FEW_LIGHTS) {
      for (let light = 0; light < count; light++)
        writeLight(values, at.lights + light * LightStruct.floats, records, light, frame, unit);
      values[at.fogAndLights + 2] = count;
      this.invalidate();
      return;
    }
    const { clusters, stored } = this;
    const culls = setting('scene.lightCulling');
    if (lists.isChanged || stored?.culls !== culls || !areEqual(stored.records, records)) {
      clusters.build(records, frame, lists.visibility.seen, culls);
      this.addUpload(builder, records, frame, unit);
      this.stored = { records: records.slice(), culls };
    }
    const { columns, rows, slices, depthOffset, sliceScale, sliceBias } = clusters;
    const { viewFromWorld: view } = frame.camera;
    values[at.fogAndLights + 2] = clusters.everywhereCount;
    // In units of the offset, the logarithm is near 0, where floats have the most digits for it.
    const scale = -unit / depthOffset;
    values.set([view[8] * scale, view[9] * scale, view[10] * scale, sliceScale], at.clusterDepth);
    values.set([columns, rows, slices, sliceBias + Math.log2(depthOffset) * sliceScale], at.clusterGrid);
  }

  /** Has the next frame fill the buffers again. */
  invalidate(): void {
    this.stored = undefined;
  }

  /** It can be used again. */
  release(): void {
    this.invalidate();
    this.lightBuffer.release();
    this.clusterBuffer.release();
  }

  private addUpload(builder: GraphBuilder, records: Float64Array, frame: Frame, unit: number): void {
    const { order, words } = this.clusters;
    const lights = new Float32Array(Math.max(order.length, 1) * LightStruct.floats);
    for (let index = 0; index < order.length; index++)
      writeLight(lights, index * LightStruct.floats, records, order[index], frame, unit);
    const lightBuffer = this.lightBuffer.reserve(countOf(records) * LightStruct.floats * 4);
    const clusterBuffer = this.clusterBuffer.reserve(words.byteLength);
    builder.addPass({
      label: 'Lights',
      sideEffect: true,
      record(immediate) {
        immediate.writeBuffer(lightBuffer, 0, lights);
        immediate.writeBuffer(clusterBuffer, 0, words);
      },
    });
  }
}
