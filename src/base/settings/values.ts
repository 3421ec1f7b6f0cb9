// The values in force. Live ones sit in shared memory: the game thread writes them, and any thread reads them.
import { locals } from '../locals.js';
import type { Setting } from './kinds.js';
import { findSetting, type SettingName, type Settings, settingsTable } from './table.js';

export interface SettingValues {
  readonly atStart: Partial<Settings>;
  /** Each setting's index in `live`. It follows the game thread's order, since threads import in any order. */
  readonly indices: ReadonlyMap<string, number>;
  readonly live: Int32Array;
}

declare module '../locals.js' {
  interface Locals {
    settings: SettingValues | undefined;
  }
}

export function settingValues(atStart: Settings, live: Int32Array): SettingValues {
  return { atStart, indices: new Map(Object.keys(atStart).map((name, index) => [name, index])), live };
}

/**
 * The current value of a setting, on any thread; its default when no runtime is running.
 *
 * @example
 * if (setting('pipeMode') === 2) console.log('pipes run in parallel');
 */
export function setting<Name extends SettingName>(name: Name): Settings[Name] {
  const declared: Setting = settingsTable[name] ?? findSetting(name);
  const values = locals.settings;
  const index = values?.indices.get(name);
  if (values === undefined || index === undefined) return declared.default as Settings[Name];
  if (!declared.live) return values.atStart[name] as Settings[Name];
  return (declared.choices ? declared.choices[values.live[index]] : values.live[index]) as Settings[Name];
}

/** False for a setting that is fixed at start, or was declared only after it. */
export function isLive(name: SettingName): boolean {
  return settingsTable[name]?.live === true && locals.settings?.indices.has(name) === true;
}

export function storeSetting<Name extends SettingName>(name: Name, value: Settings[Name]): void {
  if (!isLive(name)) return;
  const { choices }: Setting = settingsTable[name];
  const { live, indices } = locals.settings as SettingValues;
  live[indices.get(name) as number] = choices ? choices.indexOf(value) : (value as number);
}
