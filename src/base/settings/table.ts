import { quote, RenderpipeError } from '../errors.js';
import { show } from '../keys.js';
import { nearest } from '../spelling.js';
import { coreSettings } from './core.js';
import type { Setting, SettingValue } from './kinds.js';
import { rhiSettings } from './rhi.js';
import { sceneSettings } from './scene.js';
import { vulkanSettings } from './vulkan.js';

/** Every setting, with its default and description. */
export const settingsTable = { ...coreSettings, ...rhiSettings, ...vulkanSettings, ...sceneSettings };

export type SettingName = keyof typeof settingsTable;
export type Settings = { [Name in SettingName]: (typeof settingsTable)[Name]['default'] };

export const settingNames = Object.keys(settingsTable) as SettingName[];

export function findSetting(name: string): Setting {
  if (Object.hasOwn(settingsTable, name)) return settingsTable[name as SettingName];
  // "shadowSize" is far from "scene.shadowSize", so the names are also tried without their prefixes.
  const endings = settingNames.map((known) => known.slice(known.indexOf('.') + 1));
  const meant = nearest(name, settingNames) ?? settingNames[endings.indexOf(nearest(name, endings) ?? '')];
  const advice = meant ? `Did you mean ${quote(meant)}?` : `The settings are ${settingNames.join(', ')}.`;
  throw new RenderpipeError('RP_BAD_SETTING', `there is no setting ${quote(name)}. ${advice}`);
}

export function checkSetting(name: string, value: unknown): void {
  const setting = findSetting(name);
  if (setting.accepts(value)) return;
  const meant = nearest(value, setting.choices ?? []);
  const guess = meant === undefined ? '' : ` Did you mean ${quote(meant)}?`;
  throw new RenderpipeError(
    'RP_BAD_SETTING',
    `${quote(name)} cannot be ${show(value)}. Use ${setting.expects}.${guess}`,
  );
}

/** Reads the value of a `name=value` pair. */
export function parseSetting(name: string, source: string): SettingValue {
  const setting = findSetting(name);
  const isNumber =
    typeof setting.default === 'number' && source.trim() !== '' && !Number.isNaN(Number(source));
  const value =
    setting.choices?.find((item) => String(item) === source) ?? (isNumber ? Number(source) : source);
  checkSetting(name, value);
  return value;
}

/** The defaults, overlaid with the checked values given. */
export function resolveSettings(given: Partial<Settings> = {}): Settings {
  if (typeof given !== 'object' || given === null)
    throw new RenderpipeError('RP_BAD_SETTING', `settings cannot be ${show(given)}. Give an object.`);
  const defaults = settingNames.map((name) => [name, settingsTable[name].default]);
  const chosen = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of chosen) checkSetting(name, value);
  return Object.fromEntries([...defaults, ...chosen]) as Settings;
}
