// The keys of the options of instances and groups.
import { KnownKeys } from '../../core.js';
import type {
  BlendOptions,
  ClipLayerOptions,
  GroupBlendOptions,
  GroupClipLayerOptions,
  GroupNodeOptions,
  GroupOptions,
  GroupPlayOptions,
  Instance,
  InstanceGroup,
  InstanceOptions,
  NodeMask,
  NodeOptions,
  ParentOptions,
  PlayOptions,
} from '../instance-api.js';

export const instanceKeys = new KnownKeys<InstanceOptions>({
  position: true,
  rotation: true,
  scale: true,
  tint: true,
  castsShadows: 'flag',
  visible: 'flag',
  layers: true,
  variant: true,
});

export const playKeys = new KnownKeys<PlayOptions>({
  time: true,
  speed: true,
  loop: 'flag',
  fade: true,
  layer: true,
});
export const blendKeys = new KnownKeys<BlendOptions>({ ...playKeys.rules, weight: true });
export const seekKeys = new KnownKeys<NonNullable<Parameters<Instance['seek']>[1]>>({ layer: true });

export const clipLayerKeys = new KnownKeys<ClipLayerOptions>({
  weight: true,
  fade: true,
  mask: true,
  additive: 'flag',
  reference: true,
});
export const maskKeys = new KnownKeys<NodeMask>({ include: true, exclude: true });
export const referenceKeys = new KnownKeys<Extract<ClipLayerOptions['reference'], object>>({
  clip: true,
  time: true,
});

/** A flag cannot be null. */
type WithAnyVisible<Options> = Omit<Options, 'visible'> & { readonly visible?: unknown };

export const nodeKeys = new KnownKeys<WithAnyVisible<NodeOptions>>({
  position: true,
  rotation: true,
  scale: true,
  morphs: true,
  additive: 'flag',
  visible: [true, false, null],
});

export const parentKeys = new KnownKeys<ParentOptions>({ node: true, keepWorld: 'flag' });

const groupValues = {
  positions: true,
  rotations: true,
  scales: true,
  tints: true,
  castsShadows: 'flag',
  visible: 'flag',
  layers: true,
  variant: true,
  variants: true,
} as const;
export const groupKeys = new KnownKeys<GroupOptions>({ ...groupValues, count: true });
export const groupValueKeys = new KnownKeys<Parameters<InstanceGroup['set']>[0]>({
  ...groupValues,
  indices: true,
});
export const groupPlayKeys = new KnownKeys<GroupPlayOptions>({
  ...playKeys.rules,
  indices: true,
  times: true,
  speeds: true,
});
export const groupBlendKeys = new KnownKeys<GroupBlendOptions>({
  ...groupPlayKeys.rules,
  weight: true,
  weights: true,
});
export const groupClipLayerKeys = new KnownKeys<GroupClipLayerOptions>({
  ...clipLayerKeys.rules,
  indices: true,
  weights: true,
});
export const groupNodeKeys = new KnownKeys<WithAnyVisible<GroupNodeOptions>>({
  ...nodeKeys.rules,
  indices: true,
  positions: true,
  rotations: true,
  scales: true,
  morphWeights: true,
});
export const groupParentKeys = new KnownKeys<NonNullable<Parameters<InstanceGroup['setParent']>[1]>>({
  ...parentKeys.rules,
  indices: true,
});
