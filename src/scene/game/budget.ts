// Keeps a scene within its limits, and chooses where each model is skinned so that it stays there.
import { device, heap, quote, RenderpipeError, setting } from '../../core.js';
import { GpuRow } from '../kernels/layouts.js';
import { MAX_INSTANCES, MAX_PARTS } from '../limits.js';
import type { Form } from '../skeletal/pages.js';
import type { SkinSource } from '../skeletal/source.js';

/** About what the tables of a runtime with a scene take of the heap, whatever its size. The shares below are of the rest. */
const TABLE_BYTES = 56 * 2 ** 20;
/** A small scene is never refused: if even that does not fit, the heap says so. */
const LEAST_SPARE_BYTES = 4 * 2 ** 20;
/**
 * One frame's uploads may take this share. Two frames' can be there at once, and the room of a third is lost when a list
 * that the renderer keeps is put into the hole that one has left.
 */
const UPLOAD_SHARE = 1 / 4;
/** Past these, further vertices are not cached unless `scene.skin` is `cpu`. The first is a share. */
const CPU_CACHE_SHARE = 1 / 8;
const GPU_CACHE_BYTES = 2 ** 28;

export const spareHeapBytes = (): number => Math.max(setting('heap.bytes') - TABLE_BYTES, LEAST_SPARE_BYTES);

/** What one instance of a model takes. */
export interface InstanceSize {
  readonly name: string;
  readonly partCount: number;
  /** The floats of its deformed vertices, and of its deformation. */
  readonly cacheLength: number;
  readonly deformationLength: number;
}

export const isCached = (form: Form): boolean => form === 'cpu' || form === 'compute';

/** The bytes that one instance's skinning uploads whenever its pose changes. */
export function skinBytesOf({ cacheLength, deformationLength }: InstanceSize, form: Form): number {
  return form === 'rigid' ? 0 : 4 * (form === 'cpu' ? cacheLength : deformationLength);
}

const copiesOf = (name: string, count: number): string =>
  `${count} ${count === 1 ? 'copy' : 'copies'} of ${quote(name)}`;

function tooLarge(problem: string): RenderpipeError {
  return new RenderpipeError('RP_MODEL_TOO_LARGE', problem);
}

export function checkPartCount(name: string, copies: number, count: number): void {
  if (count <= MAX_PARTS) return;
  throw tooLarge(
    `with ${copiesOf(name, copies)} the scene would have ${count} primitives, and the limit is ${MAX_PARTS}. Use fewer copies, or merge its meshes.`,
  );
}

export interface Skinning {
  readonly form: Form;
  /** Whether it may change to the vertex shader when its copies are many. */
  readonly mayChange: boolean;
}

/** By the settings that are in force now. */
export function chooseSkinning(
  { name, cacheLength }: InstanceSize,
  source: SkinSource | undefined,
): Skinning {
  if (source === undefined) return { form: 'rigid', mayChange: false };
  const most = device.limits.maxStorageBufferBindingSize;
  const [sourceBytes, cacheBytes] = [heap.view(source.pack).byteLength, cacheLength * 4];
  const { type } = device.info;
  const asked = setting('scene.skin');
  const prefersGpu =
    asked === 'gpu' || (asked === 'auto' && type !== 'software' && device.info.backend !== 'null');
  const gpuForm = setting('scene.gpuSkin');
  const choices: Form[] = source.morphsSurface
    ? ['vertex']
    : prefersGpu
      ? [gpuForm, 'vertex', 'cpu']
      : ['cpu', 'vertex'];
  const form = choices.find(
    (each) => (each === 'cpu' || sourceBytes <= most) && (!isCached(each) || cacheBytes <= most),
  );
  if (form !== undefined)
    return { form, mayChange: sourceBytes <= most && !(asked === 'cpu' && form === 'cpu') };
  throw new RenderpipeError(
    'RP_UNSUPPORTED',
    `skinning ${quote(name)} needs a storage buffer of ${sourceBytes} bytes, and the device allows ${most}. ` +
      'Split the model, or give it fewer vertices or morph targets.',
  );
}

export class Budget {
  private instances = 0;
  private parts = 0;
  private uploadBytes = 0;
  private cacheBytes = 0;

  /** Counts `added` more copies of a model that has `count`, and returns the form for all of them. If it throws, nothing is counted. */
  admit(size: InstanceSize, { form, mayChange }: Skinning, count: number, added: number): Form {
    const { name, partCount, cacheLength } = size;
    if (this.instances + added > MAX_INSTANCES) {
      throw tooLarge(
        `with ${copiesOf(name, count + added)} the scene would have ${this.instances + added} instances, and the limit is ${MAX_INSTANCES}. Use fewer copies.`,
      );
    }
    checkPartCount(name, count + added, this.parts + added * partCount);
    const spareBytes = spareHeapBytes();
    const mostCached = form === 'cpu' ? spareBytes * CPU_CACHE_SHARE : GPU_CACHE_BYTES;
    const chosen =
      mayChange && isCached(form) && this.cacheBytes + added * cacheLength * 4 > mostCached ? 'vertex' : form;
    this.count(size, form, -count);
    this.count(size, chosen, count + added);
    const mostUploaded = spareBytes * UPLOAD_SHARE;
    if (this.uploadBytes <= mostUploaded) return chosen;
    this.count(size, chosen, -count - added);
    this.count(size, form, count);
    throw tooLarge(
      `with ${copiesOf(name, count + added)} a frame could upload over ${Math.floor(mostUploaded / 2 ** 20)} MiB, which is all that the shared heap can spare. ` +
        `Use fewer copies${chosen === 'cpu' ? ', skin them on the GPU' : ''}, or raise the setting "heap.bytes".`,
    );
  }

  /** A negative number takes copies away. */
  count(size: InstanceSize, form: Form, copies: number): void {
    this.instances += copies;
    this.parts += copies * size.partCount;
    this.uploadBytes += copies * (size.partCount * (GpuRow.length + 1) * 4 + skinBytesOf(size, form));
    if (isCached(form)) this.cacheBytes += copies * size.cacheLength * 4;
  }
}
