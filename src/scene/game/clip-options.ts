// Checks the arguments of the calls that change what instances play. The keys have been checked before.
import type { BlendOptions, ClipLayerOptions, ClipName, NodeName, PlayOptions } from '../instance-api.js';
import { NONE } from '../kernels/constants.js';
import { checkAtLeast, checkFinite, refuse } from './checks.js';
import { type BlendChange, type LayerChange, type Reference, START_OF_EACH_CLIP } from './clip-layer.js';
import type { PlayChange } from './instance-clips.js';
import { maskKeys, referenceKeys } from './instance-keys.js';
import { type NodeSet, subtreesOf } from './node-sets.js';
import type { AddedModel } from './scene-model.js';

export function checkClipLayer(layer: number): number {
  return Number.isInteger(layer) && layer >= 0 ? layer : refuse('layer', layer, 'a whole number from 0 up');
}

/** Far more than a mix needs, and little enough that any number of them has a finite sum. */
const MOST_WEIGHT = 1e9;

export function checkClipWeight(name: string, weight: number): number {
  return checkAtLeast(name, weight, 0) <= MOST_WEIGHT
    ? weight
    : refuse(name, weight, `a number from 0 to ${MOST_WEIGHT}`);
}

export function checkLayerWeight(name: string, weight: number): number {
  return typeof weight === 'number' && weight >= 0 && weight <= 1
    ? weight
    : refuse(name, weight, 'a number from 0 to 1');
}

export function readPlay(model: AddedModel, clip: ClipName | null, options: PlayOptions): PlayChange {
  const { time = 0, speed = 1, loop = true, fade = 0, layer = 0 } = options;
  return {
    clip: clip === null ? NONE : model.findClip(clip),
    layer: checkClipLayer(layer),
    time: checkFinite('time', time),
    speed: checkFinite('speed', speed),
    fade: checkAtLeast('fade', fade, 0),
    loop,
  };
}

export function readBlend(model: AddedModel, clip: ClipName, options: BlendOptions): BlendChange {
  const { weight, time, speed, loop, fade = 0, layer = 0 } = options;
  return {
    clip: model.findClip(clip),
    layer: checkClipLayer(layer),
    weight: weight === undefined ? undefined : checkClipWeight('weight', weight),
    time: time === undefined ? undefined : checkFinite('time', time),
    speed: speed === undefined ? undefined : checkFinite('speed', speed),
    fade: checkAtLeast('fade', fade, 0),
    loop,
  };
}

function readMask(model: AddedModel, mask: NonNullable<ClipLayerOptions['mask']>): NodeSet {
  if (typeof mask !== 'object') refuse('mask', mask, 'an array of nodes, { include, exclude }, or null');
  if (!('length' in mask)) maskKeys.check(mask, 'mask');
  const { include, exclude } = 'length' in mask ? { include: mask, exclude: undefined } : mask;
  const chosen = new Map<number, boolean>();
  const choose = (name: string, nodes: readonly NodeName[], isIn: boolean): void => {
    if (!Array.isArray(nodes)) refuse(name, nodes, 'an array of nodes');
    for (const node of nodes) chosen.set(model.findNode(node), isIn);
  };
  if (include !== undefined) choose('the nodes of a mask', include, true);
  if (exclude !== undefined) choose('the nodes that a mask excludes', exclude, false);
  return subtreesOf(model.plainRig.parents, chosen, include === undefined);
}

function readReference(model: AddedModel, reference: NonNullable<ClipLayerOptions['reference']>): Reference {
  if (reference === 'start') return START_OF_EACH_CLIP;
  if (reference === 'rest') return { clip: NONE, time: 0 };
  if (typeof reference !== 'object' || reference === null)
    refuse('reference', reference, '"start", "rest" or { clip, time }');
  referenceKeys.check(reference, 'reference');
  const { clip, time = 0 } = reference;
  return { clip: model.findClip(clip), time: checkFinite("the reference's time", time) };
}

export function readLayer(model: AddedModel, layer: number, options: ClipLayerOptions): LayerChange {
  const { weight, fade = 0, mask, additive, reference } = options;
  return {
    layer: checkClipLayer(layer),
    weight: weight === undefined ? undefined : checkLayerWeight('weight', weight),
    fade: checkAtLeast('fade', fade, 0),
    mask: mask === undefined || mask === null ? mask : readMask(model, mask),
    additive,
    reference: reference === undefined ? undefined : readReference(model, reference),
  };
}
