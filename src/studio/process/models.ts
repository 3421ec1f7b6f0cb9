// The models that a process has loaded. They load one at a time, and only while those in use leave room. Calls for one
// model share it, and it stays for a short while after the last.
import { EventEmitter, once } from 'node:events';
import { openModel, readModelInfo } from '../../gltf/index.js';
import type { AddedModel } from '../../scene/game/scene-model.js';
import type { ModelInfo, ModelLimits } from '../../scene/index.js';
import type { ModelRequest } from '../protocol.js';
import { FittedTextures } from '../textures/index.js';
import type { Call } from './call.js';
import { Step } from './meter.js';
import { meterDecodes } from './meter-decodes.js';
import type { Renderer } from './renderer.js';
import { type Stamps, stampFiles } from './stamps.js';
import { Turns } from './turns.js';

const MIB = 2 ** 20;
/** No model is loaded while those in use hold more than this. */
const MOST_IN_USE = 512 * MIB;
/** What is kept of the models that no call uses. The latest is kept whatever its size. */
const IDLE = { models: 8, bytes: 128 * MIB, ms: 5000 };
/** A vertex lies in the model, in the streams that are made of it, and on the device. Each instance of a mesh is a part. */
const BYTES = { vertex: 3 * 48, index: 2 * 4, morphedVertex: 48, part: 1024 };

interface Entry {
  readonly added: AddedModel;
  readonly textures: FittedTextures;
  readonly request: ModelRequest;
  /** By `performance.now()`. */
  readonly readAt: number;
  readonly stamps: Stamps;
  /** Its geometry, and its files, which it keeps for their images. */
  readonly fixedBytes: number;
  readonly users: Set<Call>;
  expiry?: NodeJS.Timeout;
}

function geometryBytesOf({ model, partCount }: AddedModel): number {
  let bytes = partCount * BYTES.part;
  for (const { vertexCount, indices, targets } of model.meshes.flatMap(({ primitives }) => primitives)) {
    bytes += vertexCount * BYTES.vertex + indices.length * BYTES.index;
    for (const { vertices } of targets) bytes += (vertices?.length ?? vertexCount) * BYTES.morphedVertex;
  }
  return bytes;
}

const bytesOf = ({ fixedBytes, textures }: Entry): number => fixedBytes + textures.heldBytes;
const total = (entries: readonly Entry[]): number => entries.reduce((sum, entry) => sum + bytesOf(entry), 0);

function isSame({ source, ...one }: ModelRequest, { source: other, ...rest }: ModelRequest): boolean {
  if (Object.entries(one).some(([key, value]) => rest[key as keyof typeof rest] !== value)) return false;
  if (typeof source === 'string' || typeof other === 'string') return source === other;
  return Buffer.compare(source, other) === 0;
}

export class Models {
  readonly #renderer: Renderer;
  readonly #limits: ModelLimits;
  readonly #onFreed: (bytes: number) => void;
  readonly #turns = new Turns();
  /** The one that was last used comes last. */
  readonly #entries = new Set<Entry>();
  readonly #events = new EventEmitter();

  constructor(renderer: Renderer, limits: ModelLimits, onFreed: (bytes: number) => void) {
    this.#renderer = renderer;
    this.#limits = limits;
    this.#onFreed = onFreed;
  }

  /** An estimate of the memory that they take. */
  get heldBytes(): number {
    return total([...this.#entries]);
  }

  /** The model stays until `work` has ended. */
  async use<Result>(
    call: Call,
    request: ModelRequest,
    work: (model: AddedModel) => Promise<Result>,
  ): Promise<Result> {
    const entry = await this.#turns.take(call.signal, async () => {
      const found = this.#find(call, request) ?? (await this.#load(call, request));
      found.users.add(call);
      clearTimeout(found.expiry);
      return found;
    });
    try {
      return await work(entry.added);
    } finally {
      this.#release(entry, call);
    }
  }

  describe(call: Call, { source, ...options }: ModelRequest): Promise<ModelInfo> {
    const read = (): Promise<ModelInfo> => readModelInfo(source, { ...options, limits: this.#limits });
    return this.#turns.take(call.signal, () => call.during(Step.load, read));
  }

  #find({ madeAt }: Call, request: ModelRequest): Entry | undefined {
    return [...this.#entries].findLast(
      (entry) => isSame(entry.request, request) && (madeAt < entry.readAt || entry.stamps.areUnchanged()),
    );
  }

  async #load(call: Call, request: ModelRequest): Promise<Entry> {
    while (total([...this.#entries].filter(({ users }) => users.size > 0)) > MOST_IN_USE)
      await once(this.#events, 'release', { signal: call.signal });
    this.#trim(0);
    const [readAt, date] = [performance.now(), Date.now()];
    const { source, ...options } = request;
    const model = await call.during(Step.load, () => openModel(source, { ...options, limits: this.#limits }));
    const stamps = stampFiles(model.files ?? [], date);
    const users = new Set<Call>();
    const added = await this.#renderer.add(call, meterDecodes(model, users));
    const fixedBytes = geometryBytesOf(added) + (typeof source === 'string' ? stamps.bytes : source.length);
    const textures = new FittedTextures(added);
    const entry = { request, readAt, stamps, fixedBytes, added, textures, users };
    this.#entries.add(entry);
    return entry;
  }

  #release(entry: Entry, call: Call): void {
    entry.users.delete(call);
    if (entry.users.size > 0) return;
    this.#entries.delete(entry);
    this.#entries.add(entry);
    if (call.signal.aborted) this.#drop(entry);
    else entry.expiry = setTimeout(() => this.#drop(entry), IDLE.ms).unref();
    this.#trim(1);
    this.#events.emit('release');
  }

  /** Drops idle models until they are within their limits, or only `least` are left. */
  #trim(least: number): void {
    const idle = [...this.#entries].filter(({ users }) => users.size === 0);
    while (idle.length > least && (idle.length > IDLE.models || total(idle) > IDLE.bytes))
      this.#drop(idle.shift() as Entry);
  }

  #drop(entry: Entry): void {
    const bytes = bytesOf(entry);
    clearTimeout(entry.expiry);
    this.#entries.delete(entry);
    this.#renderer.remove(entry.added).then(() => this.#onFreed(bytes));
  }
}
