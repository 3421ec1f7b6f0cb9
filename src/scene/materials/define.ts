import { type Fields, KnownKeys, quote } from '../../core.js';
import { checkAtLeast, checkFinite } from '../game/checks.js';
import { type Source, wordsIn } from '../shaders/link.js';
import type { MaterialDefinition, MaterialOptions, MaterialSpec, MaterialVariant } from './api.js';
import {
  badDefinition,
  checkValue,
  type Field,
  keysOf,
  packFields,
  sortParameters,
  type Value,
  zeroOf,
} from './parameters.js';
import { FRAGMENT_MEMBERS, VERTEX_MEMBERS } from './program.js';

/** The standard material has 19. */
const MAX_TEXTURES = 32;
const MAX_VARYINGS = 6;
/** A uniform block has 16 kB on every device. */
const MAX_WORDS = 4096;

/** The first word of a material's block. Its parameters follow. */
export const ALPHA_CUTOFF_WORD = 0;

const optionRules = {
  alphaMode: ['opaque', 'mask', 'blend'],
  alphaCutoff: true,
  doubleSided: 'flag',
  unlit: 'flag',
} as const;
export const optionKeys = new KnownKeys<MaterialOptions>(optionRules);

type Spec = MaterialSpec<Fields, Fields>;

const specKeys = new KnownKeys<Spec>({
  ...optionRules,
  name: true,
  extends: true,
  parameters: true,
  defaults: true,
  switches: true,
  varyings: true,
  wgsl: true,
  vertex: true,
  displacement: true,
  surface: true,
  shade: true,
});

/** The options that are given, with their values checked. */
export function givenOptions({
  alphaMode,
  alphaCutoff,
  doubleSided,
  unlit,
}: MaterialOptions): MaterialOptions {
  if (alphaCutoff !== undefined) checkFinite('alphaCutoff', alphaCutoff);
  const options = Object.entries({ alphaMode, alphaCutoff, doubleSided, unlit });
  return Object.fromEntries(options.filter(([, value]) => value !== undefined));
}

function checkCode(owner: string, spec: Spec): void {
  for (const key of ['wgsl', 'vertex', 'surface', 'shade'] as const) {
    const type = typeof spec[key];
    if (type !== 'string' && type !== 'undefined' && !(key === 'surface' && type === 'function'))
      badDefinition(owner, `${key} must be WGSL, in a string.`);
  }
  if (wordsIn([{ origin: owner, text: spec.shade ?? '' }]).has('discard'))
    badDefinition(
      owner,
      'shade cannot discard, since shadows and picking do not run it. Discard in surface.',
    );
  if (spec.vertex !== undefined && spec.displacement === undefined) {
    badDefinition(
      owner,
      'vertex needs a displacement, or culling could drop a mesh that it moves into view. ' +
        'Give the furthest that it moves a vertex in the world, or 0 if it moves none.',
    );
  }
}

function varyingsOf(owner: string, varyings: Fields): Field[] {
  const { values, textures } = sortParameters(owner, varyings);
  if (textures.length > 0 || values.some(({ type }) => type === 'bool' || type.startsWith('mat')))
    badDefinition(owner, 'a varying must be a number or a vector.');
  if (values.length > MAX_VARYINGS)
    badDefinition(
      owner,
      `it has ${values.length} varyings, and the limit is ${MAX_VARYINGS}. Pack them into vectors.`,
    );
  const taken = values.find(({ name }) => Object.hasOwn({ ...VERTEX_MEMBERS, ...FRAGMENT_MEMBERS }, name));
  if (taken)
    badDefinition(owner, `vertices or fragments have a ${quote(taken.name)} already. Rename the varying.`);
  return packFields(values).fields;
}

function joined(owner: string, what: string, inherited: Fields | undefined, own: Fields | undefined): Fields {
  if (own !== undefined && (typeof own !== 'object' || own === null))
    badDefinition(owner, `${what}s must be an object of types, such as { strength: t.f32 }.`);
  const twice = Object.keys(own ?? {}).find((name) => Object.hasOwn(inherited ?? {}, name));
  if (twice !== undefined) badDefinition(owner, `it inherits the ${what} ${quote(twice)}. Rename its own.`);
  return { ...inherited, ...own };
}

function switchesOf(
  owner: string,
  { switches = {}, parameters = {} }: Spec,
  fields: DefinedMaterial['fields'],
) {
  const entries = Object.entries(switches ?? {}) as [string, (value: Value) => boolean][];
  for (const [name, test] of entries) {
    if (!Object.hasOwn(parameters, name) || !fields.has(name) || typeof test !== 'function')
      badDefinition(
        owner,
        `the switch ${quote(name)} must be a function, for one of its own parameters that is not a texture.`,
      );
  }
  return entries;
}

export class DefinedMaterial implements MaterialDefinition {
  readonly name: string;
  /** How errors name it. */
  readonly owner: string;
  readonly parameters: Fields;
  readonly keys: KnownKeys<Record<string, unknown>>;
  readonly fields: ReadonlyMap<string, Field>;
  readonly words: number;
  readonly textures: readonly string[];
  readonly defaults: Readonly<Record<string, Value>>;
  readonly varyings: readonly Field[];
  /** Only those that it states. */
  readonly options: MaterialOptions;
  /** The parameters that a `displacement` has been seen to read. A change of any other cannot change it. */
  readonly displacing = new Set<string | symbol>();
  private readonly switches: ReadonlyMap<string, (value: Value) => boolean>;
  /** Those that it extends, and then its own. */
  private readonly specs: readonly Spec[];
  private readonly declaredVaryings: Fields;

  constructor(spec: Spec) {
    specKeys.check(spec, 'defineMaterial()', 'RP_BAD_DEFINITION');
    if (typeof spec.name !== 'string' || spec.name === '')
      badDefinition('defineMaterial()', 'it needs a name.');
    const owner = `material ${quote(spec.name)}`;
    const base = spec.extends;
    if (base !== undefined && !(base instanceof DefinedMaterial))
      badDefinition(owner, 'it can extend only what defineMaterial returned.');
    checkCode(owner, spec);
    this.name = spec.name;
    this.owner = owner;
    this.specs = [...(base?.specs ?? []), { ...spec }];
    this.options = { ...base?.options, ...givenOptions(spec) };
    this.declaredVaryings = joined(owner, 'varying', base?.declaredVaryings, spec.varyings);
    this.varyings = varyingsOf(owner, this.declaredVaryings);
    this.parameters = joined(owner, 'parameter', base?.parameters, spec.parameters);
    this.keys = keysOf(this.parameters);
    const { values, textures } = sortParameters(owner, this.parameters);
    const { fields, words } = packFields(values, ALPHA_CUTOFF_WORD + 1);
    if (textures.length > MAX_TEXTURES)
      badDefinition(owner, `it has ${textures.length} textures, and the limit is ${MAX_TEXTURES}.`);
    if (words > MAX_WORDS)
      badDefinition(owner, `its parameters have over ${MAX_WORDS - 1} numbers. Use a texture.`);
    this.fields = new Map(fields.map((field) => [field.name, field]));
    this.words = words;
    this.textures = textures;
    this.switches = new Map([...(base?.switches ?? []), ...switchesOf(owner, spec, this.fields)]);
    this.defaults = {
      ...Object.fromEntries(fields.map(({ name, type }) => [name, zeroOf(type)])),
      ...base?.defaults,
      ...this.checkValues(spec.defaults ?? {}, `the defaults of ${owner}`),
    };
    const given = textures.find((name) => spec.defaults?.[name] != null);
    if (given)
      badDefinition(owner, `the texture ${quote(given)} cannot have a default. Give it to addMaterial.`);
    this.displacementWith(this.defaults);
  }

  /** Checks the keys, and returns copies of the values that are not textures. */
  checkValues(given: Readonly<Record<string, unknown>>, call: string): Record<string, Value> {
    this.keys.check(given, call);
    const values: Record<string, Value> = {};
    for (const name in given) {
      const field = this.fields.get(name);
      if (field && given[name] !== undefined) values[name] = checkValue(field, given[name]);
    }
    return values;
  }

  /** The switches that are on once these values have been given. It is `on` itself if they add none. */
  switchedOn(on: ReadonlySet<string>, values: Readonly<Record<string, Value>>): ReadonlySet<string> {
    let after = on;
    for (const name in values)
      if (!on.has(name) && this.switches.get(name)?.(values[name])) after = new Set(after).add(name);
    return after;
  }

  /** Whether it is that definition, which extends nothing, or extends it. */
  startsWith(root: DefinedMaterial): boolean {
    return this.specs[0] === root.specs[0];
  }

  get isDisplaced(): boolean {
    return this.specs.some(({ displacement }) => displacement);
  }

  displacementWith(values: Readonly<Record<string, unknown>>): number {
    const watched = new Proxy(values, {
      get: (target, name) => {
        this.displacing.add(name);
        return target[name as string];
      },
    });
    let sum = 0;
    for (const { displacement = 0, name } of this.specs) {
      const distance = typeof displacement === 'function' ? displacement(watched as never) : displacement;
      sum += checkAtLeast(`the displacement of ${quote(name)}`, distance, 0);
    }
    return sum;
  }

  /** That key's WGSL in each definition that has it, from the one furthest up. */
  sourcesOf(key: 'wgsl' | 'vertex' | 'surface' | 'shade', variant?: MaterialVariant): Source[] {
    return this.specs.flatMap(({ name, [key]: code }) => {
      if (code === undefined) return [];
      const origin = `material ${quote(name)}, ${key}`;
      const text = typeof code === 'function' ? code(variant as MaterialVariant) : code;
      if (typeof text !== 'string') badDefinition(origin, 'the function must return WGSL, in a string.');
      return { origin, text };
    });
  }
}

type NoFields = Record<never, never>;

/**
 * Declares a kind of material: typed parameters, and WGSL for its vertices, its surface or its whole shading. The scene
 * adds skinning, instancing, shadows, lights and fog.
 *
 * @example
 * const stripes = defineMaterial({
 *   name: 'Stripes',
 *   parameters: { color: t.vec3, width: t.f32 },
 *   defaults: { color: [1, 0.2, 0.1], width: 0.1 },
 *   surface: 'surface.baseColor = parameters.color * step(0.5, fract(in.position.y / parameters.width));',
 * });
 * model.setMaterial(scene.addMaterial(stripes, { width: 0.25 }));
 */
export function defineMaterial<const Own extends Fields = NoFields, Inherited extends Fields = NoFields>(
  spec: MaterialSpec<Own, Inherited>,
): MaterialDefinition<Own & Inherited> {
  return new DefinedMaterial(spec as unknown as Spec) as unknown as MaterialDefinition<Own & Inherited>;
}
