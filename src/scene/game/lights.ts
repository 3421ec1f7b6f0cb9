// A scene's own lights: those of its options, and those that were added as objects.
import { vec3d } from 'wgpu-matrix';
import { RenderpipeError } from '../../core.js';
import { NO_PARENT, type Vector3 } from '../../model/index.js';
import { AFFINE, multiplyAffine, unitVector } from '../affine.js';
import { packLights } from '../lights/records.js';
import { MAX_LAMPS, MAX_LIGHTS } from '../limits.js';
import type { Light } from '../picture-api.js';
import type { Frame, PlacedLight } from '../render/frame.js';
import type { LightPlacement, SceneLight } from '../views/api.js';
import {
  checkAbove,
  checkAtLeast,
  checkChoice,
  checkDirection,
  checkVector,
  refuse,
  stale,
} from './checks.js';
import { checkInstance, PlacedInstance } from './instance.js';
import { anyLightKeys, DEFAULT_CONE, lightKeys, lightParentKeys, placedLightKeys } from './keys.js';
import type { SceneContext } from './scene-context.js';

const WHITE: Vector3 = [1, 1, 1];

export interface DescribedLight extends PlacedLight {
  readonly shadows: boolean;
}

export type Lighting = Pick<Frame, 'sunDirection' | 'sunColor' | 'hasShadows' | 'lights' | 'lampCount'>;

function describeLight(light: Light, owner: string): DescribedLight {
  const keys = Object.hasOwn(lightKeys, light?.kind) ? lightKeys[light.kind] : anyLightKeys;
  keys.check(light, owner);
  checkChoice("a light's kind", light.kind, Object.keys(lightKeys));
  const position =
    light.kind === 'directional' ? [0, 0, 0] : checkVector("a light's position", light.position);
  const direction =
    light.kind === 'point' ? [0, 0, -1] : checkDirection("a light's direction", light.direction);
  const { innerConeAngle = DEFAULT_CONE.inner, outerConeAngle = DEFAULT_CONE.outer } =
    light.kind === 'spot' ? light : {};
  const back = unitVector(vec3d.negate(direction));
  return {
    kind: light.kind,
    shadows: light.shadows === true,
    color: [...checkVector("a light's color", light.color ?? WHITE)],
    intensity: checkAtLeast("a light's intensity", light.intensity, 0),
    range:
      light.kind === 'directional' ? Infinity : checkAbove("a light's range", light.range ?? Infinity, 0),
    innerConeAngle: checkAtLeast('innerConeAngle', innerConeAngle, 0),
    outerConeAngle: checkAtLeast('outerConeAngle', outerConeAngle, innerConeAngle),
    // Only the Z axis and the position of a light's transform are read.
    transform: Float64Array.from([0, 1, 2].flatMap((axis) => [0, 0, back[axis], position[axis]])),
  };
}

export function describeLights(lights: readonly Light[]): DescribedLight[] {
  if (!Array.isArray(lights)) refuse('lights', lights, 'an array');
  return Array.from(lights, (light, index) => describeLight(light, `lights[${index}]`));
}

/** The directional light that casts shadows, or else the first. It is cheaper than the others. */
const sunOf = (lights: readonly DescribedLight[]): DescribedLight | undefined =>
  lights.find(({ kind, shadows }) => shadows && kind === 'directional') ??
  lights.find(({ kind }) => kind === 'directional');

/** What the limits count of some lights. */
export interface Tally {
  all: number;
  directional: number;
  shadowingSuns: number;
  lamps: number;
}

function addTo(tally: Tally, { kind, shadows }: DescribedLight, copies: number): Tally {
  tally.all += copies;
  if (kind === 'directional') tally.directional += copies;
  if (shadows) tally[kind === 'directional' ? 'shadowingSuns' : 'lamps'] += copies;
  return tally;
}

const NO_LIGHTS: Readonly<Tally> = { all: 0, directional: 0, shadowingSuns: 0, lamps: 0 };

/** For the lights of an option, beside those that were added. */
export function checkLightLimits(lights: readonly DescribedLight[], added: Tally = NO_LIGHTS): void {
  const { all, directional, shadowingSuns, lamps } = lights.reduce((tally, light) => addTo(tally, light, 1), {
    ...added,
  });
  if (shadowingSuns > 1)
    refuse(
      'the number of directional lights that cast shadows',
      shadowingSuns,
      "at most 1. A scene's option `lights: []` removes its default sun",
    );
  if (lamps > MAX_LAMPS)
    throw new RenderpipeError(
      'RP_TOO_MANY_LIGHTS',
      `${lamps} point and spot lights would cast shadows, and the limit is ${MAX_LAMPS}. Give \`shadows\` to those that matter most.`,
    );
  if (all - Math.min(directional, 1) > MAX_LIGHTS)
    throw new RenderpipeError(
      'RP_TOO_MANY_LIGHTS',
      `the scene would have ${all} lights, and the limit is a sun and ${MAX_LIGHTS} others. Use fewer.`,
    );
}

function lightingOf(lights: readonly DescribedLight[]): Lighting {
  const sun = sunOf(lights);
  const lamps = lights.filter((light) => light !== sun && light.shadows);
  return {
    sunDirection: sun ? unitVector([sun.transform[2], sun.transform[6], sun.transform[10]]) : [0, 1, 0],
    sunColor: sun ? [0, 1, 2].map((channel) => sun.color[channel] * sun.intensity) : [0, 0, 0],
    hasShadows: sun?.shadows ?? false,
    lights: packLights(lamps.concat(lights.filter((light) => light !== sun && !light.shadows))),
    lampCount: lamps.length,
  };
}

/** The lights of an option never change, and most scenes have no others. */
const lightings = new WeakMap<readonly DescribedLight[], Lighting>();

function lightingOfOptions(lights: readonly DescribedLight[]): Lighting {
  if (!lightings.has(lights)) lightings.set(lights, lightingOf(lights));
  return lightings.get(lights) as Lighting;
}

interface Parent {
  readonly instance: PlacedInstance;
  /** `NO_PARENT` for the instance as a whole. */
  readonly node: number;
}

function parentOf(context: SceneContext, parent: LightPlacement['parent']): Parent | undefined {
  if (parent === null || parent === undefined) return undefined;
  if (parent instanceof PlacedInstance) return { instance: checkInstance(context, parent), node: NO_PARENT };
  lightParentKeys.check(parent, "a light's parent");
  const { instance: given, node } = parent as Extract<LightPlacement['parent'], { instance: unknown }>;
  const instance = checkInstance(context, given);
  return { instance, node: node === undefined ? NO_PARENT : instance.model.findNode(node) };
}

/** Returns false if it is hidden. */
function placeParent({ instance, node }: Parent, out: Float64Array): boolean {
  if (!instance.showsNode(node)) return false;
  instance.pose().placeNode(node, out);
  return true;
}

/** Checks the lights that would then have been added. */
type CheckAdded = (added: Tally) => void;

class AddedLight implements SceneLight {
  described: DescribedLight | undefined;
  private readonly lights: SceneLights;
  private given: object = {};
  private parent: Parent | undefined;
  private isVisible = true;

  constructor(lights: SceneLights) {
    this.lights = lights;
  }

  set(options: Partial<Light> & LightPlacement): void {
    const { lights, described: old } = this;
    lights.context.checkOpen();
    if (this.isOrphaned) this.remove();
    if (old && !lights.added.has(this)) stale('this light was removed from its scene');
    placedLightKeys.check(options, "a light's options");
    if (old && (options.kind ?? old.kind) !== old.kind)
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        `a ${old.kind} light cannot change its kind. Remove it, and add another.`,
      );
    const light: Record<string, unknown> = { ...this.given };
    for (const key of Object.keys(anyLightKeys.rules)) {
      const value = options[key as never] as unknown;
      if (value !== undefined)
        light[key] =
          typeof value === 'object' && value !== null && 'length' in value
            ? Array.from(value as number[])
            : value;
    }
    const described = describeLight(light as unknown as Light, "a light's options");
    const parent = options.parent === undefined ? this.parent : parentOf(lights.context, options.parent);
    if (!old || described.shadows !== old.shadows) lights.admit(described, old);
    this.given = light;
    this.described = described;
    this.parent = parent;
    this.isVisible = options.visible ?? this.isVisible;
  }

  remove(): void {
    if (this.lights.added.delete(this)) addTo(this.lights.tally, this.described as DescribedLight, -1);
  }

  get isOrphaned(): boolean {
    return this.parent?.instance.isRemoved ?? false;
  }

  /** Where it is now, unless it is hidden. */
  place(): DescribedLight | undefined {
    const { parent, described } = this;
    if (!this.isVisible || !described) return undefined;
    if (parent === undefined) return described;
    const transform = new Float64Array(AFFINE);
    if (!placeParent(parent, transform)) return undefined;
    multiplyAffine(transform, 0, transform, 0, described.transform, 0);
    return { ...described, transform };
  }
}

export class SceneLights {
  readonly context: SceneContext;
  readonly added = new Set<AddedLight>();
  /** Of those that were added, hidden ones too. */
  readonly tally = { ...NO_LIGHTS };
  private readonly check: CheckAdded;

  constructor(context: SceneContext, check: CheckAdded) {
    this.context = context;
    this.check = check;
  }

  /** Counts a light in place of `old`, or throws. */
  admit(light: DescribedLight, old: DescribedLight | undefined): void {
    const replace = (tally: Tally): Tally => addTo(old ? addTo(tally, old, -1) : tally, light, 1);
    try {
      this.check(replace({ ...this.tally }));
    } catch {
      // Finding the orphans takes a look at every light, so it waits until they may matter.
      this.dropOrphans();
      this.check(replace({ ...this.tally }));
    }
    replace(this.tally);
  }

  add(options: Light & LightPlacement): SceneLight {
    const light = new AddedLight(this);
    light.set(options);
    this.added.add(light);
    return light;
  }

  /** Places the added lights for this frame. The result joins them to those of a view's options. */
  place(): (lights: readonly DescribedLight[]) => Lighting {
    if (this.added.size === 0) return lightingOfOptions;
    this.dropOrphans();
    const placed = [...this.added].flatMap((light) => light.place() ?? []);
    return (lights) => lightingOf([...lights, ...placed]);
  }

  removeAll(): void {
    for (const light of this.added) light.remove();
  }

  dropOrphans(): void {
    for (const light of this.added) if (light.isOrphaned) light.remove();
  }
}
