// The values in force. Live ones sit in shared memory: the game thread writes them, any thread reads them.
import type { Setting } from './kinds.js';
import {
  findSetting,
  resolveSettings,
  type SettingName,
  type Settings,
  settingNames,
  settingsTable,
} from './table.js';

const places = new Map(settingNames.map((name, place) => [name, place]));
let atStart: Settings = resolveSettings();
let liveValues: Int32Array | null = null;

export function attachSettings(initial: Settings, shared: Int32Array): void {
  atStart = initial;
  liveValues = shared;
}

export function detachSettings(): void {
  atStart = resolveSettings();
  liveValues = null;
}

/** The current value of a setting, on any thread; its default when no runtime is running. */
export function setting<Name extends SettingName>(name: Name): Settings[Name] {
  const { live, choices }: Setting = settingsTable[name] ?? findSetting(name);
  if (!live || liveValues === null) return atStart[name];
  const stored = liveValues[places.get(name) as number];
  return (choices ? choices[stored] : stored) as Settings[Name];
}

export function storeSetting<Name extends SettingName>(name: Name, value: Settings[Name]): void {
  const { live, choices }: Setting = settingsTable[name];
  if (!live || liveValues === null) return;
  liveValues[places.get(name) as number] = choices ? choices.indexOf(value) : (value as number);
}
