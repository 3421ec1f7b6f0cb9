// Checks the options of `addComponent` against those that a definition declares.
import { type KnownKeys, quote, type Type, t } from '../../core.js';
import { checkInstance } from '../game/instance.js';
import { layerMask } from '../game/layers.js';
import type { SceneContext } from '../game/scene-context.js';
import { badDefinition, checkValue, keysOf, noDefault, valueTypeOf } from '../materials/parameters.js';
import { checkMaterial } from '../materials/table.js';
import { AnchorPoint } from './anchor.js';
import type { OptionKinds, SceneOptionKinds } from './api.js';

type Values = Readonly<Record<string, unknown>>;
type Check = (context: SceneContext, name: string, value: never) => unknown;

const SCENE_CHECKS: Record<keyof SceneOptionKinds, Check> = {
  anchor: (context, name, value) => new AnchorPoint(context, name, value),
  instance: (context, _, value) => checkInstance(context, value),
  material: ({ library }, _, value) => checkMaterial(library, value),
  layers: (_, name, value) => layerMask(name, value),
};

const numericTypeOf = (kind: Type) => valueTypeOf(kind === t.f64 ? t.f32 : kind);

export class DeclaredOptions {
  private readonly owner: string;
  private readonly kinds: OptionKinds;
  private readonly defaults: Values;
  private readonly keys: KnownKeys<Values>;

  constructor(owner: string, kinds: OptionKinds, defaults: Values) {
    this.owner = owner;
    this.kinds = kinds;
    this.defaults = defaults;
    this.keys = keysOf(kinds);
    this.keys.check(defaults, `the defaults of ${owner}`, 'RP_BAD_DEFINITION');
    for (const [name, kind] of Object.entries(kinds)) {
      const type = typeof kind === 'string' ? undefined : numericTypeOf(kind);
      if (type !== undefined && defaults[name] !== undefined) checkValue({ name, type }, defaults[name]);
      if (type !== undefined || Object.hasOwn(SCENE_CHECKS, kind as string)) continue;
      const words = Object.keys(SCENE_CHECKS).map(quote).join(', ');
      badDefinition(
        owner,
        `option ${quote(name)} needs the type of a number, flag, vector or matrix, or one of ${words}.`,
      );
    }
  }

  /** Returns every option, with copies of the vectors. */
  read(context: SceneContext, given: Values): Values {
    this.keys.check(given, `the options of ${this.owner}`);
    const values: Record<string, unknown> = {};
    for (const [name, kind] of Object.entries(this.kinds)) {
      const value = given[name] === undefined ? this.defaults[name] : given[name];
      if (value === undefined) {
        if (kind === 'material' || kind === 'layers') continue;
        noDefault(this.owner, name);
      }
      const type = typeof kind === 'string' ? undefined : numericTypeOf(kind);
      if (typeof kind === 'string') SCENE_CHECKS[kind](context, name, value as never);
      values[name] = type === undefined ? value : checkValue({ name, type }, value);
    }
    return values;
  }
}
