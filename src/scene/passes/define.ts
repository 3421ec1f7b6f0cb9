import { type Command, defineCommand, type Fields, KnownKeys, quote, type Type, t } from '../../core.js';
import {
  badDefinition,
  checkValue,
  type Field,
  keysOf,
  sortParameters,
  valueTypeOf,
  zeroOf,
} from '../materials/parameters.js';
import { renderSceneOf } from '../render/render-scene.js';
import { wordsIn } from '../shaders/link.js';
import type { PassDefinition, PassPoint, PassSpec } from './api.js';
import type { BuiltFrame } from './frame.js';
import { type PassCode, PassProxy } from './proxies.js';

type Spec = PassSpec<Fields, unknown>;
type Values = Readonly<Record<string, unknown>>;

const POINTS = ['beforeScene', 'afterOpaque', 'beforeToneMapping', 'afterToneMapping', 'overlay'] as const;

const specKeys = new KnownKeys<Spec>({
  name: true,
  at: POINTS,
  parameters: true,
  defaults: true,
  fragment: true,
  wgsl: true,
  init: true,
  build: true,
  release: true,
});

const sentTextureType = t.struct({ texture: t.texture, sampler: t.sampler });

/** What a `fragment` can sample besides its own textures. */
const SCENE_TEXTURES = {
  color: ['sampleColor', 'sampleColorLevel', 'colorTexture'],
  light: ['sampleLight', 'sampleLightLevel', 'lightTexture'],
};

/** A command's arguments are borrowed, and some are views of the queue. */
function copyOf(value: unknown): unknown {
  if (ArrayBuffer.isView(value) && 'slice' in value) return (value as Uint8Array).slice();
  if (Array.isArray(value)) return value.map(copyOf);
  if (typeof value !== 'object' || value === null || value.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, copyOf(field)]));
}

function checkSpec(owner: string, spec: Spec): void {
  const { at, fragment, wgsl, build, parameters = {} } = spec;
  if (at === undefined) badDefinition(owner, `it needs \`at\`: one of ${POINTS.map(quote).join(', ')}.`);
  if ((fragment === undefined) === (build === undefined))
    badDefinition(owner, 'give it either a fragment or a build.');
  for (const [key, type] of Object.entries({
    fragment: 'string',
    wgsl: 'string',
    init: 'function',
    build: 'function',
    release: 'function',
  })) {
    const value = spec[key as keyof Spec];
    if (value !== undefined && typeof value !== type) badDefinition(owner, `${key} must be a ${type}.`);
  }
  if (fragment === undefined) {
    if (wgsl !== undefined)
      badDefinition(owner, 'wgsl goes with a fragment. Give it to `drawFullScreen` instead.');
    return;
  }
  if (at === 'beforeScene')
    badDefinition(owner, 'at "beforeScene" there is no picture for a fragment to change.');
  sortParameters(owner, parameters);
}

export class DefinedPass implements PassDefinition, PassCode {
  readonly name: string;
  readonly owner: string;
  readonly at: PassPoint;
  readonly parameters: Fields;
  readonly textures: readonly string[];
  readonly defaults: Values;
  /** Adds the pass to a view if it is not there yet, and sets the values given. */
  readonly set: Command<Record<'scene' | 'view' | 'pass', typeof t.u32> & { values: Type<Values> }>;

  private readonly spec: Spec;
  private readonly keys: KnownKeys<Record<string, unknown>>;
  /** The parameters that a shader could take as values. */
  private readonly fields = new Map<string, Pick<Field, 'name' | 'type'>>();
  private readonly samples: Record<keyof typeof SCENE_TEXTURES, boolean>;

  constructor(spec: Spec) {
    specKeys.check(spec, 'definePass()', 'RP_BAD_DEFINITION');
    const { name, at, parameters = {}, fragment = '', wgsl = '' } = spec;
    if (typeof name !== 'string' || name === '')
      badDefinition('definePass()', 'it needs a name that is unique.');
    const owner = `pass ${quote(name)}`;
    checkSpec(owner, spec);
    this.name = name;
    this.owner = owner;
    this.at = at;
    this.spec = spec;
    this.parameters = parameters;
    this.keys = keysOf(parameters);
    this.textures = Object.keys(parameters).filter((key) => parameters[key] === t.texture);
    for (const [key, declared] of Object.entries(parameters)) {
      const type = valueTypeOf(declared);
      if (type !== undefined) this.fields.set(key, { name: key, type });
    }
    const words = wordsIn([{ origin: owner, text: `${fragment}\n${wgsl}` }]);
    const samples = (key: keyof typeof SCENE_TEXTURES): boolean =>
      SCENE_TEXTURES[key].some((word) => words.has(word));
    this.samples = { color: samples('color'), light: samples('light') };
    const taken = this.textures.find((key) => Object.hasOwn(SCENE_TEXTURES, key));
    if (spec.fragment !== undefined && taken)
      badDefinition(owner, `the scene has a texture ${quote(taken)} already. Rename yours.`);
    const given = this.textures.find((key) => spec.defaults?.[key] != null);
    if (given) badDefinition(owner, `the texture ${quote(given)} cannot have a default. Give it to addPass.`);
    this.defaults = {
      ...Object.fromEntries([...this.fields.values()].map((field) => [field.name, zeroOf(field.type)])),
      ...this.checkValues(spec.defaults ?? {}),
    };
    this.set = this.defineSet();
  }

  /** Checks the keys, and returns the values that are not textures. The command checks those that no shader could take. */
  checkValues(given: Values): Record<string, unknown> {
    this.keys.check(given, `the parameters of ${this.owner}`);
    const values: Record<string, unknown> = {};
    for (const name of Object.keys(this.parameters)) {
      if (given[name] === undefined || this.textures.includes(name)) continue;
      const field = this.fields.get(name);
      values[name] = field ? checkValue(field, given[name]) : given[name];
    }
    return values;
  }

  init(): unknown {
    return this.spec.init?.();
  }

  build(frame: BuiltFrame, values: Values, state: unknown): void {
    const { fragment, wgsl } = this.spec;
    if (fragment === undefined) {
      this.spec.build?.(frame, values, state);
      return;
    }
    const parameters = { ...values } as Record<string, never>;
    const textures = {
      color: this.samples.color ? frame.copyColor() : undefined,
      light: this.lightOf(frame),
    };
    frame.drawFullScreen({ fragment, wgsl, parameters }, { types: this.fields, textures });
  }

  release(state: unknown): void {
    this.spec.release?.(state);
  }

  private lightOf(frame: BuiltFrame) {
    if (!this.samples.light) return undefined;
    return frame.light === frame.color ? frame.copyColor() : frame.light;
  }

  private defineSet(): DefinedPass['set'] {
    const sent = Object.entries(this.parameters).map(([name, type]) => [
      name,
      type?.isOptional ? type : t.optional((type === t.texture ? sentTextureType : type) as never),
    ]);
    return defineCommand({
      name: `SetPass ${this.name}`,
      args: { scene: t.u32, view: t.u32, pass: t.u32, values: t.struct(Object.fromEntries(sent)) },
      run: ({ scene, view, pass, values }) => {
        const { passes } = renderSceneOf(scene).renderer.view(view).passes;
        if (!passes.has(pass)) passes.set(pass, new PassProxy(this));
        const kept = (passes.get(pass) as PassProxy).values;
        for (const [name, value] of Object.entries(values))
          if (value !== undefined) kept[name] = copyOf(value);
      },
    }) as never;
  }
}

type NoFields = Record<never, never>;

/**
 * Declares a kind of pass, which `scene.addPass` puts into a view's frame. Call it in a module that every thread imports.
 *
 * @example
 * const vignette = definePass({
 *   name: 'Vignette',
 *   at: 'afterToneMapping',
 *   parameters: { strength: t.f32 },
 *   fragment: `let color = sampleColor(in.uv);
 *     return vec4f(color.rgb * (1.0 - parameters.strength * distance(in.uv, vec2f(0.5))), color.a);`,
 * });
 * scene.addPass(vignette, { strength: 0.6 });
 */
export function definePass<const Parameters extends Fields = NoFields, State = undefined>(
  spec: PassSpec<Parameters, State>,
): PassDefinition<Parameters> {
  return new DefinedPass(spec as unknown as Spec) as unknown as PassDefinition<Parameters>;
}
