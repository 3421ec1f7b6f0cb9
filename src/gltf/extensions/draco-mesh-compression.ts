// KHR_draco_mesh_compression. A stream decides its own counts and faces: its accessors give only the types, and
// exporters share them between streams or leave out the one for indices.
import { quote } from '../core.js';
import type { Accessors } from './accessors.js';
import { bytesOfView } from './buffers.js';
import { DracoDecoder, type DracoGeometry, type DracoRequest } from './draco-decoder.js';
import { damaged, describe, ModelFault, reasonOf } from './faults.js';
import { type Allowance, EXPANSION, limitFor } from './limits.js';
import type { Gltf, GltfPrimitive } from './schema.js';
import { MODE } from './topology.js';

/** The encoder merges and splits vertices, so an accessor's count is often a little off. */
const isPlausible = (declared: number, found: number) => declared <= 2 * found + 2 ** 16;

/** The most that decoding has been seen to take is about 350. */
const MEMORY_PER_VERTEX = 2048;

export class DracoStreams {
  readonly #gltf: Gltf;
  readonly #buffers: Uint8Array[];
  readonly #accessors: Accessors;
  readonly #allowance: Allowance;
  readonly #decoded = new Map<string, DracoGeometry>();
  /** For each accessor, the most elements that any stream had in its place. */
  readonly #found = new Map<number, number>();
  #decoder: DracoDecoder | undefined;

  /** `allowance` is spent on the bytes that streams unpack to. */
  constructor(gltf: Gltf, buffers: Uint8Array[], accessors: Accessors, allowance: Allowance) {
    this.#gltf = gltf;
    this.#buffers = buffers;
    this.#accessors = accessors;
    this.#allowance = allowance;
  }

  /** The same primitive, with accessors that hold what its stream does. */
  async unpack(primitive: GltfPrimitive, part: string): Promise<GltfPrimitive> {
    const draco = primitive.extensions?.KHR_draco_mesh_compression;
    if (!draco || primitive.attributes.POSITION === undefined) return primitive;
    const owner = `the Draco data of ${part}`;
    const attributes = { ...primitive.attributes };
    const requests = Object.entries(draco.attributes).map(([name, id]): DracoRequest => {
      if (!Object.hasOwn(attributes, name))
        throw damaged(`${owner} holds ${quote(name)}, which its primitive lacks`);
      const { componentType, type } = this.#gltf.accessors[attributes[name]];
      return { name, id, componentType, type };
    });
    if (!Object.hasOwn(draco.attributes, 'POSITION') && this.#isEmpty(attributes.POSITION)) {
      throw damaged(`${owner} holds no positions`);
    }

    const declared = this.#gltf.accessors[attributes.POSITION].count;
    const geometry = await this.#decode(draco.bufferView, requests, declared, owner);
    const anyAccessor = attributes.POSITION;
    requests.forEach(({ name, type }, i) => {
      this.#note(attributes[name], geometry.vertexCount);
      attributes[name] = this.#accessors.add(attributes[name], type, geometry.attributes[i]);
    });

    const { mode, indices } = primitive;
    const isTriangles = mode >= MODE.triangles;
    if (geometry.indices.length > 0 && mode !== MODE.points && (isTriangles || indices !== undefined)) {
      if (indices !== undefined) this.#note(indices, geometry.indices.length);
      const faces = this.#accessors.add(indices ?? anyAccessor, 'SCALAR', geometry.indices);
      // Draco keeps a list of triangles, whatever they were before.
      return { ...primitive, attributes, indices: faces, mode: isTriangles ? MODE.triangles : mode };
    }
    if (indices === undefined || !this.#isEmpty(indices)) return { ...primitive, attributes };
    this.#note(indices, Math.max(geometry.indices.length, geometry.vertexCount));
    return { ...primitive, attributes, indices: undefined };
  }

  /** Waits for the last stream, since an accessor may be true of only the largest that names it. */
  checkCounts(): void {
    for (const [index, found] of this.#found) {
      const accessor = this.#gltf.accessors[index];
      if (isPlausible(accessor.count, found)) continue;
      const owner = describe('accessor', index, accessor);
      throw damaged(`${owner} has a count of ${accessor.count}, but its Draco data holds ${found} elements`);
    }
  }

  #isEmpty(accessor: number): boolean {
    return this.#gltf.accessors[accessor].bufferView === undefined;
  }

  #note(accessor: number, count: number): void {
    this.#found.set(accessor, Math.max(count, this.#found.get(accessor) ?? 0));
  }

  async #decode(
    view: number,
    requests: DracoRequest[],
    declared: number,
    owner: string,
  ): Promise<DracoGeometry> {
    const spend = (numbers: number) => this.#allowance.spend(4 * numbers);
    const key = JSON.stringify([view, requests]);
    const known = this.#decoded.get(key);
    if (known) {
      // Each primitive is built and drawn from a copy.
      spend(known.numbers);
      return known;
    }

    const bytes = bytesOfView(this.#gltf, this.#buffers, view, owner);
    // Where the accessor claims fewer vertices than the bytes could hold, the stream gets less, but enough for a usual mesh.
    const byAccessor = Math.max(MEMORY_PER_VERTEX * declared, EXPANSION.geometry.ratio * bytes.length);
    const { dracoMemory } = EXPANSION;
    const limit = Math.max(dracoMemory.floor, Math.min(limitFor(dracoMemory, bytes.length), byAccessor));
    this.#decoder ??= await DracoDecoder.create();
    try {
      const geometry = this.#decoder.decode(bytes, requests, limit, spend);
      this.#decoded.set(key, geometry);
      return geometry;
    } catch (error) {
      if (error instanceof ModelFault) throw error;
      if (!this.#decoder.ranOutOfMemory) throw damaged(`${owner} cannot be unpacked (${reasonOf(error)})`);
      throw new ModelFault(
        'RP_MODEL_TOO_LARGE',
        `the counts in ${owner} need over ${Math.floor(limit / 2 ** 20)} MiB, the limit for its ${bytes.length} ` +
          'bytes. Export the model again, with less compression if the counts are true.',
      );
    }
  }
}
