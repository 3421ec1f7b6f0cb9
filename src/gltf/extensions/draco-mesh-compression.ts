// Primitives that are compressed with Draco. A stream decides its own counts and faces: its accessors give only the types, and
// exporters share them between streams or leave out the one for indices.
import * as v from 'valibot';
import { quote } from '../../core.js';
import type { Accessors } from '../accessors.js';
import { bytesOfView } from '../buffers.js';
import { DracoDecoder, type DracoGeometry, type DracoRequest } from '../decoders/draco.js';
import { damaged, describe, ModelFault, reasonOf } from '../faults.js';
import { type Budget, EXPANSION, limitFor } from '../limits.js';
import type { Gltf, GltfPrimitive } from '../schema.js';
import { attributes, whole } from '../schema-parts.js';
import { MODE } from '../topology.js';
import { defineExtension, jsonOf } from './extension.js';

export const dracoMeshCompression = defineExtension({
  name: 'KHR_draco_mesh_compression',
  schemas: { primitive: v.object({ bufferView: whole, attributes }) },
});

/** The buffer view of a primitive's stream, and the id of each attribute in it. Undefined for a primitive with none. */
export const dracoOf = (primitive: GltfPrimitive) => jsonOf(dracoMeshCompression, 'primitive', primitive);

/** The encoder merges and splits vertices, so an accessor's count is often a little off. */
const isPlausible = (declared: number, found: number) => declared <= 2 * found + 2 ** 16;

/**
 * The decoder's memory limit, in bytes for each declared vertex. The most that it has been seen to take is about 350.
 */
const MEMORY_PER_VERTEX = 2048;

/** Decodes the Draco streams of one file. */
export class DracoStreams {
  readonly #gltf: Gltf;
  readonly #buffers: Uint8Array[];
  readonly #accessors: Accessors;
  readonly #budget: Budget;
  readonly #decoded = new Map<string, DracoGeometry>();
  /** For each accessor, the most elements that any stream had in its place. */
  readonly #found = new Map<number, number>();
  #decoder: DracoDecoder | undefined;

  /** `budget` is spent on the bytes that streams unpack to. */
  constructor(gltf: Gltf, buffers: Uint8Array[], accessors: Accessors, budget: Budget) {
    this.#gltf = gltf;
    this.#buffers = buffers;
    this.#accessors = accessors;
    this.#budget = budget;
  }

  /** The same primitive, with new accessors for what its stream decodes to. */
  async unpack(primitive: GltfPrimitive, part: string): Promise<GltfPrimitive> {
    const draco = dracoOf(primitive);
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
      this.#recordCount(attributes[name], geometry.vertexCount);
      attributes[name] = this.#accessors.add(attributes[name], type, geometry.attributes[i]);
    });

    const { mode, indices } = primitive;
    const isTriangles = mode >= MODE.triangles;
    if (geometry.indices.length > 0 && mode !== MODE.points && (isTriangles || indices !== undefined)) {
      if (indices !== undefined) this.#recordCount(indices, geometry.indices.length);
      const faces = this.#accessors.add(indices ?? anyAccessor, 'SCALAR', geometry.indices);
      // Draco stores separate triangles, also for what was a strip or a fan.
      return { ...primitive, attributes, indices: faces, mode: isTriangles ? MODE.triangles : mode };
    }
    if (indices === undefined || !this.#isEmpty(indices)) return { ...primitive, attributes };
    this.#recordCount(indices, Math.max(geometry.indices.length, geometry.vertexCount));
    return { ...primitive, attributes, indices: undefined };
  }

  /** Call it after the last stream. An accessor that several streams share may have the count of only the largest. */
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

  #recordCount(accessor: number, count: number): void {
    this.#found.set(accessor, Math.max(count, this.#found.get(accessor) ?? 0));
  }

  async #decode(
    view: number,
    requests: DracoRequest[],
    declared: number,
    owner: string,
  ): Promise<DracoGeometry> {
    const spend = (numbers: number) => this.#budget.spend(4 * numbers);
    const key = JSON.stringify([view, requests]);
    const known = this.#decoded.get(key);
    if (known) {
      // Each primitive is built and drawn from a copy.
      spend(known.numbers);
      return known;
    }

    const bytes = bytesOfView(this.#gltf, this.#buffers, view, owner);
    // Where the accessor claims fewer vertices than the bytes could encode, the stream gets less, but enough for a usual mesh.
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
