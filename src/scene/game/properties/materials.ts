// Plays the clips' channels of a model's own materials. An instance's values go where those of `setFor` do, and only
// while they differ from the material's, which so is the rest that clips fade from and return to.
import {
  type Model,
  memoize,
  type PropertyChannel,
  type TextureMap,
  type UvTransformParts,
  uvTransformFrom,
} from '../../../model/index.js';
import { animatedMembers, UV_PARTS, widthOf } from '../../animation/properties.js';
import type { Property } from '../../animation/property-rig.js';
import type { DefinedMaterial } from '../../materials/define.js';
import { OWN_CUTOFF } from '../../materials/make-program.js';
import type { MapName } from '../../materials/maps.js';
import type { AddedMaterial, MaterialUser } from '../../materials/material.js';
import type { Overrides } from '../../materials/overrides.js';
import type { Value } from '../../materials/parameters.js';
import { standardMaterial } from '../../materials/standard.js';
import type { InstanceStore } from '../instance-store.js';
import { PropertySampler } from './sampler.js';

/** A parameter that clips drive. */
interface Driven {
  readonly name: string;
  /** For a map's transform, which is driven through its parts. */
  readonly map: TextureMap | undefined;
  /** Its floats among the sampler's. */
  readonly first: number;
  readonly end: number;
  /** Its first word in an instance's record. */
  at: number;
}

interface Animated {
  readonly material: AddedMaterial;
  readonly driven: readonly Driven[];
  readonly names: readonly string[];
  /** The material's, when its values were last read. */
  revision: number;
  /** None while another material stands in for it. */
  overrides: Overrides | undefined;
}

const matrix = new Float32Array(9);

/** Returns a transform as a material takes it, from the floats of its parts. The next call overwrites it. */
function matrixFrom(values: ArrayLike<number>, at: number): Float32Array {
  const [a, b, c, d, e, f] = uvTransformFrom({
    offset: [values[at], values[at + 1]],
    rotation: values[at + 2],
    scale: [values[at + 3], values[at + 4]],
  });
  matrix.set([a, d, 0, b, e, 0, c, f, 1]);
  return matrix;
}

/** A matrix has many sets of parts, and a clip needs the file's. It gets others only once the matrix was changed. */
function partsOf(transform: readonly number[], loaded: UvTransformParts | undefined): number[] {
  const parts = loaded && [...loaded.offset, loaded.rotation, ...loaded.scale];
  if (parts && matrixFrom(parts, 0).every((value, i) => value === Math.fround(transform[i]))) return parts;
  const [a, d, , b, e, , c, f] = transform;
  const rotation = Math.atan2(-d, a);
  return [c, f, rotation, Math.hypot(a, d), b * Math.sin(rotation) + e * Math.cos(rotation)];
}

function restOf(material: AddedMaterial, { name, map }: Pick<Driven, 'name' | 'map'>): number[] {
  if (name === OWN_CUTOFF) return [material.alphaCutoff];
  const value = [material.get<number | number[]>(name)].flat();
  return map ? partsOf(value, map.transformParts) : value;
}

/** Of all the keys of a channel, the first that turns on a switch of the definition. */
function switchingKeyOf(definition: DefinedMaterial, channel: PropertyChannel): Record<string, Value> {
  const { property, values } = channel;
  const width = widthOf(channel) as number;
  const off = new Set<string>();
  for (let at = 0; at < values.length; at += width) {
    const key = { [property]: width === 1 ? values[at] : [...values.subarray(at, at + width)] };
    if (definition.switchedOn(off, key) !== off) return key;
  }
  return {};
}

/** For each material, those keys of its channels. Any number of channels may share their keys, which are read once. */
function switchingKeysOf({ clips }: Model, definition: DefinedMaterial) {
  const keysOf = memoize((_material: number): Record<string, Value>[] => []);
  const foundIn = memoize((_values: Float32Array): Record<string, Record<string, Value>> => ({}));
  for (const channel of clips.flatMap(({ properties = [] }) => properties)) {
    if (channel.target !== 'materials') continue;
    const found = foundIn(channel.values);
    found[channel.property] ??= switchingKeyOf(definition, channel);
    keysOf(channel.index).push(found[channel.property]);
  }
  return keysOf;
}

export class MaterialAnimation {
  private readonly animated: Animated[] = [];
  private readonly store: InstanceStore;
  private readonly user: MaterialUser;
  private readonly sampler: PropertySampler;

  constructor(model: Model, store: InstanceStore, materials: readonly AddedMaterial[], user: MaterialUser) {
    const properties: Property[] = [];
    const switchingKeys = switchingKeysOf(model, materials[0].definition);
    let floats = 0;
    for (const [index, members] of animatedMembers(model, 'materials')) {
      const [material, loaded] = [materials[index], model.materials[index]];
      const driven: Driven[] = [];
      for (const member of new Set([...members].map((each) => each.split('.')[0]))) {
        const isMap = !members.has(member);
        const map = isMap ? loaded[member as MapName] : undefined;
        const name = member === 'alphaCutoff' ? OWN_CUTOFF : isMap ? `${member}Transform` : member;
        // As when it was loaded, a definition takes only what it shares with the standard material.
        const isTaken = material.definition.parameters[name] === standardMaterial.parameters[name as MapName];
        if (!isTaken || (isMap && !map) || (loaded.unlit && member === 'emissive')) continue;
        const rest = restOf(material, { name, map });
        driven.push({ name, map, first: floats, end: floats + rest.length, at: 0 });
        floats += rest.length;
        if (!isMap) properties.push({ index, name: member, rest });
        for (const [part, width] of isMap ? Object.entries(UV_PARTS) : [])
          properties.push({ index, name: `${member}.${part}`, rest: rest.splice(0, width) });
      }
      const names = driven.map(({ name }) => name);
      // A lobe that is off at rest would otherwise be missing from its shaders.
      material.switchOn(switchingKeys(index).filter((key) => names.some((name) => name in key)));
      if (names.length > 0)
        this.animated.push({ material, driven, names, revision: material.revision, overrides: undefined });
    }
    this.store = store;
    this.user = user;
    this.sampler = new PropertySampler(model, store, 'materials', properties);
  }

  /** Call it for each render, before the library sends its changes. */
  update(time: number): void {
    const { animated, store, sampler } = this;
    if (store.count === 0) return;
    for (const each of animated) this.follow(each);
    sampler.update(time, this.write, store.hidden);
    for (const { material, overrides } of animated)
      if (overrides?.isChanged) material.library.markChanged(overrides);
  }

  release(): void {
    this.sampler.release();
  }

  /** Takes up what a program has done to the material since the last render. */
  private follow(animated: Animated): void {
    const { material, driven, names } = animated;
    const { sampler } = this;
    const overrides = material.overridesFor(this.user, names, this.store.end - 1);
    if (overrides === animated.overrides && material.revision === animated.revision) return;
    for (const each of driven) {
      sampler.rest.set(restOf(material, each), each.first);
      each.at = overrides?.record.fields.find(({ name }) => name === each.name)?.at ?? 0;
    }
    Object.assign(animated, { overrides, revision: material.revision });
    sampler.restart();
  }

  private readonly write = (slot: number, values: Float32Array, start: number): void => {
    const { rest } = this.sampler;
    for (const { overrides, driven } of this.animated) {
      if (overrides === undefined) continue;
      for (const { map, first, end, at } of driven) {
        let same = first;
        while (same < end && values[start + same] === rest[same]) same++;
        if (same === end) overrides.stopAnimating(slot, at);
        else if (map) overrides.animate(slot, at, matrixFrom(values, start + first), 0, matrix.length);
        else overrides.animate(slot, at, values, start + first, end - first);
      }
    }
  };
}
