// Turns the options of `create` and `requestAdapter` into a copy of the core, and the settings to start it with.
import { quote, RenderpipeError } from '../../base/errors.js';
import type { Settings } from '../../core.js';

export type Core = typeof import('./core.js');

export interface Choice {
  readonly core: Core;
  readonly settings: Partial<Settings>;
}

/** Dawn's switches for its own workings. What they would add is absent from `features`, so programs can tell. */
const DAWN_ONLY = ['enable-dawn-features', 'disable-dawn-features', 'dlldir', 'verbose'];

const DEFAULTS: Partial<Settings> = {
  // Engines leave bind groups to the garbage collector, which may be far behind.
  'rhi.maxResources': 1_000_000,
  // Queue writes lie between the draws of two frames, so another queue would add only waits.
  'rhi.transferQueue': false,
  // Frames here are only batches of work: see pacing.ts.
  'rhi.framesInFlight': 8,
};

/** One for each distinct set of settings, by their JSON. */
const copies = new Map<string, Promise<Core>>();

function loadCore(settings: Partial<Settings>): Promise<Core> {
  const key = JSON.stringify(Object.entries(settings).sort());
  if (!copies.has(key))
    copies.set(key, import(new URL(`./core.bundle.js?copy=${copies.size}`, import.meta.url).href));
  return copies.get(key) as Promise<Core>;
}

/** Returns the names and values of settings. */
export function parseOptions(options: readonly string[]): [string, string][] {
  if (!Array.isArray(options)) throw new TypeError('create() takes an array of options, such as [].');
  return options.flatMap((option): [string, string][] => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(option) ?? [];
    if (name === undefined)
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        `create(): ${quote(option)} is not an option. Write name=value.`,
      );
    if (name === 'backend' && !['vulkan', 'vk'].includes(value.toLowerCase()))
      throw new RenderpipeError(
        'RP_UNSUPPORTED',
        `create(): the only backend is "vulkan", not ${quote(value)}.`,
      );
    if (name === 'backend' || DAWN_ONLY.includes(name)) return [];
    return [[name === 'adapter' ? 'rhi.device' : name, value]];
  });
}

/** Null when no device is of the kind that must be used. */
export async function choose(
  options: readonly [string, string][],
  { forceFallbackAdapter, powerPreference }: GPURequestAdapterOptions,
): Promise<Choice | null> {
  const { parseSetting, listDevices, chooseDevice } = await loadCore({});
  const given: Partial<Settings> = Object.fromEntries(
    options.map(([name, value]) => [name, parseSetting(name, value)]),
  );
  if (forceFallbackAdapter || powerPreference === 'low-power') {
    const devices = await listDevices();
    const usual = chooseDevice(devices, given['rhi.device']);
    const wanted = forceFallbackAdapter ? 'software' : 'integrated';
    const candidates = given['rhi.device'] ? [usual] : devices.filter(({ problem }) => problem === null);
    const found = candidates.find(({ type }) => type === wanted);
    if (found === undefined && forceFallbackAdapter) return null;
    if (found !== undefined && found !== usual) Object.assign(given, { 'rhi.device': String(found.index) });
  }
  return { core: await loadCore(given), settings: { ...DEFAULTS, ...given } };
}
