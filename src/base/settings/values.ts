// The values in force. Live ones sit in shared memory: the game thread writes them, and any thread reads them.
import type { Setting } from './kinds.js';
import { findSetting, type SettingName, type Settings, settingsTable } from './table.js';

interface Values {
  readonly atStart: Partial<Settings>;
  /** Each setting's index in `live`. It follows the game thread's order, since threads import in any order. */
  readonly indices: ReadonlyMap<string, number>;
  readonly live: Int32Array;
}

export const settingValues: { current?: Values } = {};

export function attachSettings(atStart: Settings, live: Int32Array): void {
  const indices = new Map(Object.keys(atStart).map((name, index) => [name, index]));
  settingValues.current = { atStart, indices, live };
}

export function detachSettings(): void {
  settingValues.current = undefined;
}

/** The current value of a setting, on any thread; its default when no runtime is running. */
export function setting<Name extends SettingName>(name: Name): Settings[Name] {
  const declared: Setting = settingsTable[name] ?? findSetting(name);
  const values = settingValues.current;
  const index = values?.indices.get(name);
  if (values === undefined || index === undefined) return declared.default as Settings[Name];
  if (!declared.live) return values.atStart[name] as Settings[Name];
  return (declared.choices ? declared.choices[values.live[index]] : values.live[index]) as Settings[Name];
}

/** Returns false when the setting is fixed at start, or was declared after it. */
export function storeSetting<Name extends SettingName>(name: Name, value: Settings[Name]): boolean {
  const declared: Setting | undefined = settingsTable[name];
  const values = settingValues.current;
  const index = values?.indices.get(name);
  if (!declared?.live || values === undefined || index === undefined) return false;
  values.live[index] = declared.choices ? declared.choices.indexOf(value) : (value as number);
  return true;
}
