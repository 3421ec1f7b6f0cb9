// Google's Draco decoder, with a limit on its memory. The decoder allocates whatever the counts in a stream say before
// it reads on, and no ratio to the stream's size tells a false count from a flat grid's true one.
import { Accessor, type TypedArray } from '@gltf-transform/core';
import type { Decoder, DecoderModule, Mesh, PointCloud } from 'draco3d';
import { host } from '#gltf-host';
import { quote } from '../../core.js';
import { arrayOf } from '../buffer-views.js';
import type { GltfAccessor } from '../schema.js';

const PAGE_BYTES = 2 ** 16;
const DATA_TYPES = {
  5120: 'DT_INT8',
  5121: 'DT_UINT8',
  5122: 'DT_INT16',
  5123: 'DT_UINT16',
  5125: 'DT_UINT32',
  5126: 'DT_FLOAT32',
} as const;

/** An attribute of a stream, and the form in which it is wanted. */
export interface DracoRequest extends Pick<GltfAccessor, 'componentType' | 'type'> {
  readonly name: string;
  readonly id: number;
}

export interface DracoGeometry {
  /** The count of all numbers in the stream. */
  readonly numbers: number;
  readonly vertexCount: number;
  /** Three for each triangle. A point cloud has none. */
  readonly indices: Uint32Array;
  /** One for each request. */
  readonly attributes: TypedArray[];
}

/** The compiled WebAssembly module, which serves the whole process. Each decoder instantiates it. */
let compiled: Promise<WebAssembly.Module> | undefined;

/** WebAssembly memory never shrinks and an abort spoils it, so each model has a decoder of its own. */
export class DracoDecoder {
  /** Whether the last stream was stopped by its memory limit. */
  ranOutOfMemory = false;
  #draco!: DecoderModule;
  #memoryLimit = 0;

  static async create(): Promise<DracoDecoder> {
    compiled ??= host.readDracoWasm().then((bytes) => WebAssembly.compile(bytes));
    const module = await compiled.catch((error) => {
      compiled = undefined;
      throw error;
    });
    // @ts-expect-error The decoder alone has no types. The package's entry would bring the encoder with it.
    const { default: createModule } = await import('draco3d/draco_decoder_nodejs.js');
    const decoder = new DracoDecoder();
    decoder.#draco = await new Promise((resolve, reject) => {
      const instantiateWasm = (imports: WebAssembly.Imports, use: (instance: WebAssembly.Instance) => void) =>
        WebAssembly.instantiate(module, imports).then((instance) => use(decoder.#limit(instance)), reject);
      createModule({ instantiateWasm, printErr() {} }).then(resolve, reject);
    });
    return decoder;
  }

  /** `checkSize` is called with the count of numbers in the stream, before any is copied out. Throws plain errors. */
  decode(
    bytes: Uint8Array,
    requests: readonly DracoRequest[],
    memoryLimit: number,
    checkSize: (numbers: number) => void,
  ): DracoGeometry {
    const draco = this.#draco;
    this.#memoryLimit = memoryLimit;
    const [decoder, buffer] = [new draco.Decoder(), new draco.DecoderBuffer()];
    buffer.Init(new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length), bytes.length);
    const mesh = decoder.GetEncodedGeometryType(buffer) === draco.POINT_CLOUD ? undefined : new draco.Mesh();
    const points = mesh ?? new draco.PointCloud();
    const status = mesh
      ? decoder.DecodeBufferToMesh(buffer, mesh)
      : decoder.DecodeBufferToPointCloud(buffer, points);
    if (!status.ok()) throw new Error(status.error_msg());

    // The bindings give it with a sign.
    const vertexCount = points.num_points() >>> 0;
    let stored = 0;
    for (let i = 0; i < points.num_attributes(); i++)
      stored += decoder.GetAttribute(points, i).num_components();
    const wanted = requests.reduce((sum, { type }) => sum + Accessor.getElementSize(type), 0);
    const numbers = 3 * (mesh?.num_faces() ?? 0) + vertexCount * Math.max(stored, wanted);
    checkSize(numbers);
    const indices = mesh ? this.#readIndices(decoder, mesh) : new Uint32Array();
    const attributes = requests.map((request) => this.#readAttribute(decoder, points, request));
    for (const object of [points, buffer, decoder]) draco.destroy(object);
    return { numbers, vertexCount, indices, attributes };
  }

  /** Emscripten's `malloc` grows the heap through this method, and fails when it throws. */
  #limit(instance: WebAssembly.Instance): WebAssembly.Instance {
    const exports = Object.values(instance.exports);
    const memory = exports.find((item) => item instanceof WebAssembly.Memory) as WebAssembly.Memory;
    const grow = memory.grow.bind(memory);
    memory.grow = (pages) => {
      this.ranOutOfMemory = memory.buffer.byteLength + pages * PAGE_BYTES > this.#memoryLimit;
      if (this.ranOutOfMemory) throw new RangeError('over the limit');
      return grow(pages);
    };
    return instance;
  }

  #readIndices(decoder: Decoder, mesh: Mesh): Uint32Array {
    return this.#fill(new Uint32Array(3 * mesh.num_faces()), (size, address) =>
      decoder.GetTrianglesUInt32Array(mesh, size, address),
    );
  }

  #readAttribute(decoder: Decoder, points: PointCloud, request: DracoRequest): TypedArray {
    const { name, id, componentType, type } = request;
    const attribute = decoder.GetAttributeByUniqueId(points, id);
    const width = Accessor.getElementSize(type);
    if (!('ptr' in attribute && attribute.ptr) || attribute.num_components() !== width) {
      throw new Error(`it holds no ${type} for ${quote(name)}`);
    }
    const dataType = this.#draco[DATA_TYPES[componentType]];
    return this.#fill(arrayOf(componentType, points.num_points() * width), (size, address) =>
      decoder.GetAttributeDataArrayForAllPoints(points, attribute, dataType, size, address),
    );
  }

  #fill<Values extends TypedArray>(array: Values, write: (size: number, address: number) => unknown): Values {
    const size = array.byteLength;
    if (size === 0) return array;
    const address = this.#draco._malloc(size);
    if (address === 0 || !write(size, address)) throw new Error('its values do not fit their accessor');
    new Uint8Array(array.buffer).set(this.#draco.HEAPU8.subarray(address, address + size));
    this.#draco._free(address);
    return array;
  }
}
