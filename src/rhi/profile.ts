// `device.restrict`: has one thread's checks follow a lesser device than the real one.
import { RenderpipeError } from '../base/errors.js';
import { KnownKeys, show } from '../base/keys.js';
import { suggest } from '../base/spelling.js';
import { type RhiContext, rhiContext, setRhiContext } from './context.js';
import type { DeviceLimits, DeviceProfile } from './descriptors.js';
import { featureNames } from './features.js';

type Capabilities = Pick<RhiContext, 'features' | 'limits'>;

const profileKeys = new KnownKeys<DeviceProfile>({ features: true, limits: true });

function checkName(kind: string, name: string, names: readonly string[]): void {
  if (names.includes(name)) return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `restrict(): there is no ${kind} ${show(name)}. ${suggest(name, names)}`,
  );
}

function checkLimit(name: string, value: number, names: readonly string[]): void {
  checkName('limit', name, names);
  const isAlignment = name.startsWith('min');
  if (Number.isInteger(isAlignment ? Math.log2(value) : value) && value >= Number(isAlignment)) return;
  throw new RenderpipeError(
    'RP_BAD_ARGUMENT',
    `restrict(): ${name} cannot be ${show(value)}. Use ${isAlignment ? 'a power of two' : 'a whole number'}.`,
  );
}

function lesser(real: Capabilities, profile: DeviceProfile): Capabilities {
  profileKeys.check(profile, 'restrict()');
  const { features = [], limits = {} } = profile;
  for (const feature of features) checkName('feature', feature, featureNames);
  const worse = Object.entries(limits).map(([name, value]) => {
    checkLimit(name, value, Object.keys(rhiContext().device.limits));
    const pick = name.startsWith('min') ? Math.max : Math.min;
    return [name, pick(value, real.limits[name as keyof DeviceLimits])];
  });
  return {
    features: new Set(features.filter((feature) => real.features.has(feature))),
    limits: Object.freeze({ ...real.limits, ...Object.fromEntries(worse) }),
  };
}

export function restrict(profile: DeviceProfile | null): void {
  const context = rhiContext();
  const real = context.unrestricted ?? { features: context.features, limits: context.limits };
  if (profile === null) setRhiContext({ ...context, ...real, unrestricted: undefined });
  else setRhiContext({ ...context, ...lesser(real, profile), unrestricted: real });
}
