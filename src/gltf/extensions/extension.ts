// What a file in this folder declares. index.ts says how to add one.
import * as v from 'valibot';
import type { ModelMaterial } from '../../model/index.js';
import type { OpenedImage } from '../host.js';

/** The objects of a glTF file on which the loader reads extensions. `root` is the file's top level. */
export type ExtensibleKind =
  'root' | 'bufferView' | 'primitive' | 'material' | 'textureInfo' | 'texture' | 'node' | 'channelTarget';

/** An object of the file, after its schema has checked it. Extensions that are not supported have been dropped. */
export interface Extensible {
  readonly extensions?: Readonly<Record<string, unknown>>;
}

/** A material's reference to a texture. */
export interface TextureInfo extends Extensible {
  readonly index: number;
  readonly texCoord: number;
  /** Of a normal map. */
  readonly scale: number;
}

export type MapName = Extract<keyof ModelMaterial, `${string}Map`>;

export type FactorName = Exclude<keyof ModelMaterial, MapName>;

/** A material while it is read. Its maps are still references, which the loader resolves afterwards. */
export type MaterialDraft = {
  -readonly [Key in keyof ModelMaterial as Exclude<Key, MapName>]: ModelMaterial[Key];
} & {
  readonly maps: { [Name in MapName]?: TextureInfo };
};

export interface MaterialContext {
  /** Whether the file names the extension in `extensionsRequired`. */
  readonly isRequired: boolean;
  /** Whether the material has a `pbrMetallicRoughness` of its own. */
  readonly hasMetallicRoughness: boolean;
}

export interface ImageFormat {
  /** Matches the file's first 12 bytes, as Latin-1 text. */
  readonly signature: RegExp;
  open(bytes: Uint8Array): Promise<OpenedImage>;
}

type Schemas = { readonly [Kind in ExtensibleKind]?: v.GenericSchema };
type JsonOf<Schema> = Schema extends v.GenericSchema ? v.InferOutput<Schema> : unknown;

export interface Extension<Own extends Schemas = Schemas> {
  readonly name: string;
  /** The schema of its JSON on each kind of object that can carry it. */
  readonly schemas: Own;
  /** Changes a material that carries the extension. The draft has glTF's own properties, and earlier extensions'. */
  readMaterial?(json: JsonOf<Own['material']>, material: MaterialDraft, context: MaterialContext): void;
  /** The member of a material that each property sets, by its path in the extension's JSON. Clips can animate these. */
  readonly materialPointers?: Readonly<Record<string, FactorName>>;
  /** The image that a texture carrying the extension uses in place of its `source`. */
  imageOf?(json: JsonOf<Own['texture']>): number | undefined;
  /** A format that the extension adds. Any image may be in it, because formats are told by their content. */
  readonly imageFormat?: ImageFormat;
}

/** Infers the types that the hooks get from the schemas. */
export function defineExtension<Own extends Schemas>(extension: Extension<Own>): Extension<Own> {
  return extension;
}

/** An extension's JSON on an object of the given kind, or undefined when it does not carry it. `_kind` picks the type. */
export function jsonOf<Own extends Schemas, Kind extends keyof Own>(
  extension: Extension<Own>,
  _kind: Kind,
  object: Extensible,
): JsonOf<Own[Kind]> | undefined {
  return object.extensions?.[extension.name] as JsonOf<Own[Kind]> | undefined;
}

/** The schema of the `extensions` property of one kind of object. */
export function extensionsSchema(extensions: readonly Extension[], kind: ExtensibleKind) {
  const entries: Record<string, v.GenericSchema> = {};
  for (const { name, schemas } of extensions) if (schemas[kind]) entries[name] = v.optional(schemas[kind]);
  return v.optional(v.object(entries));
}
