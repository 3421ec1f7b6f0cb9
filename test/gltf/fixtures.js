// Small glTF files, built in code. Tests change the JSON by hand, so that it can also be made wrong.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { PNG } from 'pngjs';
import { onTestFinished } from 'vitest';

const COMPONENT_TYPES = new Map([
  [Int8Array, 5120],
  [Uint8Array, 5121],
  [Int16Array, 5122],
  [Uint16Array, 5123],
  [Uint32Array, 5125],
  [Float32Array, 5126],
]);
const SIZES = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

export const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];

function padded(bytes, filler = 0) {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);
}

/** Starts as one node that shows one primitive with the given positions. */
export class Fixture {
  json = { asset: { version: '2.0' }, scene: 0, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }] };
  binary = Buffer.alloc(0);

  constructor(positions = TRIANGLE) {
    this.primitive = { attributes: { POSITION: this.accessor('VEC3', positions) } };
    this.add('meshes', { primitives: [this.primitive] });
  }

  /** Appends to one of the file's arrays, and returns the index. */
  add(kind, item) {
    this.json[kind] ??= [];
    return this.json[kind].push(item) - 1;
  }

  view(data, extra) {
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
    const byteOffset = this.binary.length;
    this.binary = padded(Buffer.concat([this.binary, bytes]));
    return this.add('bufferViews', { buffer: 0, byteOffset, byteLength: bytes.length, ...extra });
  }

  /** Plain arrays are stored as floats. */
  accessor(type, values, extra) {
    const array = Array.isArray(values) ? new Float32Array(values) : values;
    const componentType = COMPONENT_TYPES.get(array.constructor);
    const count = array.length / SIZES[type];
    return this.add('accessors', { bufferView: this.view(array), componentType, count, type, ...extra });
  }

  attribute(name, type, values, extra) {
    this.primitive.attributes[name] = this.accessor(type, values, extra);
    return this;
  }

  indices(values) {
    this.primitive.indices = this.accessor('SCALAR', new Uint16Array(values));
    return this;
  }

  material(material) {
    this.primitive.material = this.add('materials', material);
    return this;
  }

  /** Adds a texture from a URI or from bytes, and returns a reference to it. */
  texture(image, extra) {
    const source = this.add(
      'images',
      typeof image === 'string' ? { uri: image } : { bufferView: this.view(image) },
    );
    return { index: this.add('textures', { source, ...extra }) };
  }

  baseColorTexture(image) {
    return this.material({ pbrMetallicRoughness: { baseColorTexture: this.texture(image) } });
  }

  /** Adds a clip of one channel on the first node. */
  clip(name, path, times, type, values, interpolation) {
    const sampler = {
      input: this.accessor('SCALAR', times),
      output: this.accessor(type, values),
      interpolation,
    };
    this.add('animations', {
      name,
      samplers: [sampler],
      channels: [{ sampler: 0, target: { node: 0, path } }],
    });
    return this;
  }

  /** Adds a channel of KHR_animation_pointer to the first clip. `extra` is for the accessor of its values. */
  pointer(pointer, times, type, values, interpolation, extra) {
    this.json.animations ??= [{ samplers: [], channels: [] }];
    const [{ samplers, channels }] = this.json.animations;
    const [input, output] = [this.accessor('SCALAR', times), this.accessor(type, values, extra)];
    channels.push({
      sampler: samplers.push({ input, output, interpolation }) - 1,
      target: { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } },
    });
    return this;
  }

  /** Poses the first node's mesh with `count` new joints. */
  skin(count) {
    const joints = Array.from({ length: count }, (_, joint) => this.add('nodes', { name: `joint ${joint}` }));
    this.json.nodes[0].skin = this.add('skins', { joints });
    return this;
  }

  edit(change) {
    change(this.json, this);
    return this;
  }

  #text(uri) {
    const buffers = [{ uri, byteLength: this.binary.length }, ...(this.json.buffers ?? [])];
    return Buffer.from(JSON.stringify({ ...this.json, buffers }, null, 1));
  }

  /** The buffer is embedded, unless it is given a URI. */
  gltf(uri = `data:application/octet-stream;base64,${this.binary.toString('base64')}`) {
    return this.#text(uri);
  }

  glb(padding = ' ') {
    const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
    const text = padded(Buffer.concat([this.#text(), Buffer.from(padding)]), padding);
    return Buffer.concat([
      words(0x46546c67, 2, 28 + text.length + this.binary.length, text.length, 0x4e4f534a),
      text,
      words(this.binary.length, 0x004e4942),
      this.binary,
    ]);
  }
}

export function png(width, height, rgba) {
  return PNG.sync.write({ width, height, data: Buffer.from(rgba) });
}

/** A new folder that holds the given files, and is removed when the test ends. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** Rounds away the error of 32-bit floats, and the sign of zero. */
export function rounded(values, digits = 4) {
  return Array.from(values, (value) => Number(value.toFixed(digits)) + 0);
}
