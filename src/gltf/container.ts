// From a file's bytes to checked JSON. The content decides between GLB and glTF, never the file's name.
import * as v from 'valibot';
import { quote } from '../core.js';
import { EXTENSIONS } from './extensions/index.js';
import { isMetadata } from './extensions/metadata.js';
import { damaged, ModelFault, reasonOf } from './faults.js';
import { checkLimit, LIMITS } from './limits.js';
import { createGltfSchema, type Gltf, headerSchema } from './schema.js';
import type { Warnings } from './warnings.js';

const SUPPORTED_EXTENSIONS = new Set(EXTENSIONS.map(({ name }) => name));
const gltfSchema = createGltfSchema(EXTENSIONS);

const GLB_MAGIC = 0x46546c67;
const GLB_HEADER = { magic: 0, version: 4, length: 8, bytes: 12 };
const CHUNK_HEADER = { length: 0, type: 4, bytes: 8 };
const CHUNK_TYPE = { json: 0x4e4f534a, binary: 0x004e4942 };

export interface Container {
  readonly gltf: Gltf;
  /** A GLB's own buffer. */
  readonly binary?: Uint8Array;
}

/** What people take for a model or a zip, by its first bytes as Latin-1 text. */
const OTHER_FORMATS: [signature: RegExp, cause: string][] = [
  [/^Rar!/, 'this is a RAR archive. Unpack it, or zip the model.'],
  [/^7z\xbc\xaf/, 'this is a 7z archive. Unpack it, or zip the model.'],
  [/^.\x8b/, 'this is a gzip file. Unpack it, or zip the model.'],
  [/^(Kaydara FBX|; FBX)/, 'this is an FBX file. Export the model as glTF 2.0.'],
];

export const isSupported = (extension: string): boolean =>
  SUPPORTED_EXTENSIONS.has(extension) || isMetadata(extension);

/** A file that requires an unsupported extension is refused, unless there is a `tolerate` to take the fault. */
export function openContainer(
  bytes: Uint8Array,
  warnings: Warnings,
  tolerate?: (fault: ModelFault) => void,
): Container {
  if (bytes.length === 0) throw damaged('the file is empty');
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isGlb = bytes.length >= 4 && view.getUint32(GLB_HEADER.magic, true) === GLB_MAGIC;
  const { text, binary } = isGlb ? splitGlb(bytes, view) : { text: bytes, binary: undefined };
  const json = parseJson(text);
  checkHeader(json, warnings, tolerate);
  for (const [name, array] of Object.entries(json)) {
    if (Array.isArray(array)) checkLimit(`the length of ${quote(name)}`, array.length, LIMITS.arrayLength);
  }
  return { gltf: conform(gltfSchema, json), binary };
}

/** Checks JSON against a schema, and returns it with the defaults filled in. */
function conform<Schema extends v.GenericSchema>(schema: Schema, json: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = reasonOf(v.getDotPath(issue) ?? 'the top level').slice(0, 200);
  if (issue.received === 'undefined') throw damaged(`${path} is missing`);
  throw damaged(`${path} is wrong (${reasonOf(issue.message).slice(0, 200)})`);
}

function wrongVersion(version: string): ModelFault {
  return new ModelFault(
    'RP_UNSUPPORTED_MODEL',
    `this is glTF ${version}, and only glTF 2.0 can be read. Convert or export the model to glTF 2.0.`,
  );
}

function splitGlb(bytes: Uint8Array, view: DataView): { text: Uint8Array; binary?: Uint8Array } {
  if (bytes.length < GLB_HEADER.bytes) throw damaged('the file is cut off inside its header');
  const version = view.getUint32(GLB_HEADER.version, true);
  if (version !== 2) throw wrongVersion(`${version}.0`);
  const length = view.getUint32(GLB_HEADER.length, true);
  if (length > bytes.length) {
    throw damaged(`the file is cut off: its header declares ${length} bytes, and it has ${bytes.length}`);
  }

  let text: Uint8Array | undefined;
  let binary: Uint8Array | undefined;
  for (let at = GLB_HEADER.bytes; at + CHUNK_HEADER.bytes <= length && !(text && binary); ) {
    const start = at + CHUNK_HEADER.bytes;
    const end = start + view.getUint32(at + CHUNK_HEADER.length, true);
    if (end > length) throw damaged(`the file is cut off: a chunk ends at byte ${end} of ${length}`);
    const type = view.getUint32(at + CHUNK_HEADER.type, true);
    if (type === CHUNK_TYPE.json) text ??= bytes.subarray(start, end);
    if (type === CHUNK_TYPE.binary) binary ??= bytes.subarray(start, end);
    at = end;
  }
  if (!text) throw damaged('the GLB has no JSON chunk');
  // Some writers pad the JSON with zeros instead of spaces.
  return { text: text.subarray(0, text.findLastIndex((byte) => byte !== 0) + 1), binary };
}

function parseJson(bytes: Uint8Array): object {
  checkLimit('the size of the JSON in bytes', bytes.length, LIMITS.jsonBytes);
  const text = new TextDecoder().decode(bytes);
  if (!/^\s*\{/.test(text)) {
    const start = String.fromCharCode(...bytes.subarray(0, 12));
    throw new ModelFault(
      'RP_BAD_MODEL',
      OTHER_FORMATS.find(([signature]) => signature.test(start))?.[1] ??
        'this is neither a GLB nor glTF JSON in UTF-8. Export the model as glTF 2.0.',
    );
  }
  try {
    return JSON.parse(text);
  } catch (error) {
    throw damaged(`the JSON is cut off or malformed (${reasonOf(error)})`);
  }
}

function checkHeader(json: object, warnings: Warnings, tolerate?: (fault: ModelFault) => void): void {
  const { asset, extensionsUsed, extensionsRequired } = conform(headerSchema, json);
  if (!asset) throw damaged('the JSON has no "asset", so it is not glTF 2.0');
  const version = reasonOf(asset.version).slice(0, 20);
  if (!/^2(\.\d+)*$/.test(version)) throw wrongVersion(version === '1' ? '1.0' : version);
  if (Number(asset.minVersion) > 2) throw wrongVersion(String(Number(asset.minVersion)));

  const refused = new Set(extensionsRequired.filter((name) => !isSupported(name)));
  if (refused.size > 0) {
    const fault = new ModelFault(
      'RP_UNSUPPORTED_MODEL',
      `it requires the unsupported extension ${[...refused].map(quote).join(' and ')}. Export the model without that.`,
    );
    if (!tolerate) throw fault;
    tolerate(fault);
  }
  for (const name of extensionsUsed.filter((name) => !isSupported(name) && !refused.has(name)))
    warnings.add(
      'RP_EXTENSION_IGNORED',
      `the optional extension ${quote(name)} is not supported, and is ignored.`,
    );
}
