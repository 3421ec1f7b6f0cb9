import { quote, RenderpipeError } from '../errors.js';
import { show } from '../keys.js';
import { nearest } from '../spelling.js';
import { type Setting, type SettingValue, settingKinds } from './kinds.js';

/** Each layer adds its settings to this interface, in its `settings.ts`. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from another module
export interface SettingsTable {}

/** Every setting, with its default and description. */
export const settingsTable = {} as SettingsTable;

/** The name of a setting, such as `'pipeMode'`. */
export type SettingName = keyof SettingsTable;
/** A value for each setting. */
export type Settings = { -readonly [Name in SettingName]: SettingsTable[Name]['default'] };

/** Each setting has one word of the shared memory's `settings` region. */
const MAX_SETTINGS = 256;

const namesOfSettings = (): SettingName[] => Object.keys(settingsTable) as SettingName[];

/**
 * Declares settings, which `start`, `runtime.set` and `setting` then take. Do it at the top of a module that every
 * thread imports before `start`.
 *
 * @example
 * const settings = defineSettings(({ flag }) => ({ 'game.fog': flag(true, 'live', 'Draw the fog.') }));
 *
 * declare module 'renderpipe' {
 *   interface SettingsTable extends Readonly<typeof settings> {}
 * }
 */
export function defineSettings<Table extends Record<string, Setting>>(
  declare: (kinds: typeof settingKinds) => Table,
): Table {
  const table = declare(settingKinds);
  for (const [name, setting] of Object.entries(table)) {
    const problem =
      (name in settingsTable && 'is taken. Give it another name') ||
      (!setting?.accepts && 'must come from flag(), integer(), choice() or text()') ||
      (!setting.accepts(setting.default) && `needs a default that is ${setting.expects}`) ||
      (namesOfSettings().length === MAX_SETTINGS && `is past the limit of ${MAX_SETTINGS}. Declare fewer`);
    if (problem) throw new RenderpipeError('RP_BAD_DEFINITION', `setting ${quote(name)} ${problem}.`);
    Object.assign(settingsTable, { [name]: setting });
  }
  return table;
}

export function findSetting(name: string): Setting {
  if (Object.hasOwn(settingsTable, name)) return settingsTable[name as SettingName];
  const settingNames = namesOfSettings();
  // "maxResources" is far from "rhi.maxResources", so the names are also tried without their prefixes.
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

/** Turns the text of a value, as from `name=value` on a command line, into a checked value of that setting. */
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
  const defaults = namesOfSettings().map((name) => [name, settingsTable[name].default]);
  const chosen = Object.entries(given).filter(([, value]) => value !== undefined);
  for (const [name, value] of chosen) checkSetting(name, value);
  return Object.fromEntries([...defaults, ...chosen]) as Settings;
}
