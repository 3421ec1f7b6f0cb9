// The keys of the options of instances and groups.
import { KnownKeys } from '../../core.js';
import type {
  GroupOptions,
  GroupPlayOptions,
  InstanceGroup,
  InstanceOptions,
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
});

export const playKeys = new KnownKeys<PlayOptions>({ time: true, speed: true, loop: 'flag', fade: true });

const groupValues = {
  positions: true,
  rotations: true,
  scales: true,
  tints: true,
  castsShadows: 'flag',
  visible: 'flag',
  layers: true,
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
