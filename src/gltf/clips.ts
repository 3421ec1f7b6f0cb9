import { quote } from '../core.js';
import {
  type ClipChannel,
  type ModelClip,
  type ModelNode,
  memoize,
  type PropertyChannel,
} from '../model/index.js';
import type { Accessors } from './accessors.js';
import { pointerOf } from './extensions/animation-pointer.js';
import { damaged, describe, follow } from './faults.js';
import type { Hierarchy } from './hierarchy.js';
import type { Budget } from './limits.js';
import { type Materials, memberOf } from './materials.js';
import { type Keys, mergeWeights, type WeightKeys } from './merge-weights.js';
import { type Destination, followPointer, inNode } from './pointers.js';
import type { Gltf, GltfAccessor, GltfAnimation } from './schema.js';
import { targetCount } from './targets.js';
import type { Warnings } from './warnings.js';

const INTERPOLATIONS = { STEP: 'step', LINEAR: 'linear', CUBICSPLINE: 'cubic' } as const;
const TYPE_OF_WIDTH: Record<number, GltfAccessor['type']> = { 1: 'SCALAR', 2: 'VEC2', 3: 'VEC3', 4: 'VEC4' };
/** Roughly what a channel takes without its keys. */
const CHANNEL_BYTES = 128;

export interface ClipSources {
  readonly gltf: Gltf;
  readonly hierarchy: Hierarchy;
  readonly nodes: readonly ModelNode[];
  readonly accessors: Accessors;
  readonly materials: Materials;
  /** Is spent on the bytes of channels that the file does not store as they are. */
  readonly copies: Budget;
  readonly warnings: Warnings;
}

/** Reads the values of a channel, which has `width` numbers for each key. */
type ReadKeys = (width: number, type?: GltfAccessor['type']) => Keys;

/** Channels of materials keep the file's indices, until `withModelMaterials` is given the clip. */
export function readClips(sources: ClipSources): ModelClip[] {
  const reader = new ClipReader(sources);
  return sources.gltf.animations.map((animation, index) => reader.read(animation, index));
}

/** Points a clip's channels at the model's materials, which are known only once the meshes have been read. */
export function withModelMaterials(clip: ModelClip, materials: Materials, copies: Budget): ModelClip {
  const { properties: inFile = [], ...rest } = clip;
  const properties = inFile.flatMap((channel) => {
    if (channel.target !== 'materials') return [channel];
    const indices = materials
      .indicesOf(channel.index)
      .filter((index) => memberOf(channel.property) in materials.used[index]);
    copies.spend(CHANNEL_BYTES * indices.length);
    return indices.map((index) => ({ ...channel, index }));
  });
  return properties.length > 0 ? { ...rest, properties } : rest;
}

class ClipReader {
  readonly #sources: ClipSources;
  readonly #knownToAscend = new Set<Float32Array>();
  readonly #targetCounts = memoize((mesh: number) => targetCount(this.#sources.gltf.meshes[mesh]));
  /** The model's nodes that take their weights from a mesh of the file, having none of their own. */
  readonly #followers = memoize((_mesh: number): number[] => []);
  readonly #flags = memoize((values: Float32Array) => values.map((value) => Number(value !== 0)));

  constructor(sources: ClipSources) {
    this.#sources = sources;
    sources.gltf.nodes.forEach(({ mesh, weights }, source) => {
      const node = sources.hierarchy.modelIndices[source];
      if (mesh !== undefined && !weights && sources.nodes[node].weights) this.#followers(mesh).push(node);
    });
  }

  read(animation: GltfAnimation, index: number): ModelClip {
    const { hierarchy, nodes, copies } = this.#sources;
    const channels: ClipChannel[] = [];
    const properties: PropertyChannel[] = [];
    const weights = new Map<number, WeightKeys[]>();
    let duration = 0;

    animation.channels.forEach(({ sampler: samplerIndex, target }, channel) => {
      const owner = `channel ${channel} of ${describe('animation', index, animation)}`;
      const destination = this.#destinationOf(target, owner);
      if (!destination) return;
      const sampler = follow(animation.samplers, samplerIndex, 'sampler', owner);
      const times = this.#readTimes(sampler.input, owner);
      if (times.length === 0) return;
      duration = Math.max(duration, times[times.length - 1]);
      const readKeys: ReadKeys = (width, type = TYPE_OF_WIDTH[width]) =>
        this.#readKeys(sampler, times, width, type, owner);

      if (destination.kind === 'transform') {
        const { index: source, path } = destination;
        channels.push({
          node: hierarchy.modelIndices[source],
          path,
          ...readKeys(path === 'rotation' ? 4 : 3),
        });
      } else if (destination.kind === 'weights') this.#addWeights(weights, destination, readKeys, owner);
      else if (destination.kind === 'property')
        properties.push(this.#readProperty(destination, readKeys, owner));
    });

    // A mesh's channels come first in a list. The nodes that have no others rest alike too, and share their keys.
    const merged = new Map<WeightKeys, Keys>();
    for (const [node, all] of weights) {
      const last = all[all.length - 1];
      const keys = merged.get(last) ?? mergeWeights(all, nodes[node].weights as Float32Array, copies);
      merged.set(last, keys);
      const { interpolation, times, values } = keys;
      channels.push({ node, path: 'weights', interpolation, times, values });
    }
    return { name: animation.name, duration, channels, properties };
  }

  #destinationOf(
    target: GltfAnimation['channels'][number]['target'],
    owner: string,
  ): Destination | undefined {
    const { gltf, materials, warnings } = this.#sources;
    if (target.path !== 'pointer') {
      // Other targets belong to extensions, which have had their warning.
      const destination = target.node === undefined ? undefined : inNode(target.node, target.path);
      if (destination) follow(gltf.nodes, target.node as number, 'node', owner);
      return destination;
    }
    const pointer = pointerOf(target);
    if (pointer === undefined) throw damaged(`${owner} has the path "pointer", but no KHR_animation_pointer`);
    const destination = followPointer(gltf, materials, pointer, owner);
    if (destination) return destination;
    warnings.add(
      'RP_POINTER_IGNORED',
      `the animated property ${quote(pointer)} is not in the file or not supported, and is ignored.`,
    );
    // Its keys still count in the clip's duration, so that the rest loops as it does elsewhere.
    return { kind: 'unused' };
  }

  #readTimes(input: number, owner: string): Float32Array {
    const times = this.#sources.accessors.floats(input, 'SCALAR', `the time list of ${owner}`);
    if (!this.#knownToAscend.has(times) && times.some((time, key) => time < times[key - 1]))
      throw damaged(`the times of ${owner} go backwards`);
    this.#knownToAscend.add(times);
    return times;
  }

  #readKeys(
    { output, interpolation }: GltfAnimation['samplers'][number],
    times: Float32Array,
    width: number,
    type: GltfAccessor['type'],
    owner: string,
  ): Keys {
    const values = this.#sources.accessors.floats(output, type, `the value list of ${owner}`);
    const needed = times.length * width * (interpolation === 'CUBICSPLINE' ? 3 : 1);
    if (values.length === needed) return { interpolation: INTERPOLATIONS[interpolation], times, values };
    throw damaged(`${owner} needs ${needed} numbers for its ${times.length} keys, and has ${values.length}`);
  }

  #readProperty(
    { target, index, property, width }: Extract<Destination, { kind: 'property' }>,
    readKeys: ReadKeys,
    owner: string,
  ): PropertyChannel {
    const { hierarchy, materials } = this.#sources;
    const keys = readKeys(width);
    if (target === 'materials') materials.animate(index, property);
    if (target !== 'nodes') return { target, index, property, ...keys };
    if (keys.interpolation === 'cubic') throw damaged(`${owner} animates a node's visibility by a spline`);
    const [node, values] = [hierarchy.modelIndices[index], this.#flags(keys.values)];
    return { target, index: node, property, interpolation: 'step', times: keys.times, values };
  }

  /** Lists the keys under each node of the model that they move, after any that they override. */
  #addWeights(
    lists: Map<number, WeightKeys[]>,
    { of, index, weight }: Extract<Destination, { kind: 'weights' }>,
    readKeys: ReadKeys,
    owner: string,
  ): void {
    const { hierarchy, nodes, copies } = this.#sources;
    const moved = of === 'nodes' ? [hierarchy.modelIndices[index]] : this.#followers(index);
    const count = of === 'nodes' ? nodes[moved[0]].weights?.length : this.#targetCounts(index);
    if (!count) return;
    if (weight !== undefined && weight >= count)
      throw damaged(`${owner} refers to morph weight ${weight}, but there are only ${count}`);
    const keys = { ...readKeys(weight === undefined ? count : 1, 'SCALAR'), weight };
    if (of === 'meshes') copies.spend(CHANNEL_BYTES * moved.length);
    for (const node of moved) {
      const list = lists.get(node) ?? [];
      lists.set(node, list);
      // A node's own weights win over its mesh's.
      if (of === 'nodes') list.push(keys);
      else list.unshift(keys);
    }
  }
}
