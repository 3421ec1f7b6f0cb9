import { RenderpipeError } from '../errors.js';
import { show } from '../keys.js';

export type SettingValue = boolean | number | string;

/** One setting's declaration. */
export interface Setting<Value extends SettingValue = SettingValue> {
  readonly default: Value;
  readonly description: string;
  /** Whether it can be changed while the runtime runs. */
  readonly live: boolean;
  /** The values allowed, in words. */
  readonly expects: string;
  readonly choices?: readonly Value[];
  accepts(value: unknown): boolean;
}

type Change = 'live' | 'at start';

function declaration<Value extends SettingValue>(initial: Value, change: Change, description: string) {
  if (change === 'live' || change === 'at start')
    return { default: initial, description, live: change === 'live' };
  throw new RenderpipeError('RP_BAD_DEFINITION', `a setting is 'live' or 'at start', not ${show(change)}.`);
}

function flag(initial: boolean, change: Change, description: string): Setting<boolean> {
  return { ...choice<boolean>(initial, [false, true], change, description), expects: 'true or false' };
}

function integer(
  initial: number,
  [min, max]: readonly [number, number],
  change: Change,
  description: string,
): Setting<number> {
  if ((min | 0) !== min || (max | 0) !== max)
    throw new RenderpipeError(
      'RP_BAD_DEFINITION',
      `a setting's range must fit 32 bits, unlike ${min} to ${max}.`,
    );
  return {
    ...declaration(initial, change, description),
    expects: `a whole number from ${min} to ${max}`,
    accepts: (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
  };
}

function choice<const Value extends SettingValue>(
  initial: NoInfer<Value>,
  choices: readonly Value[],
  change: Change,
  description: string,
): Setting<Value> {
  return {
    ...declaration(initial, change, description),
    expects: `one of ${choices.join(', ')}`,
    choices,
    accepts: (value) => choices.includes(value as Value),
  };
}

/** Free text has no place in shared memory, so it is always fixed at start. */
function text(initial: string, description: string): Setting<string> {
  return {
    ...declaration(initial, 'at start', description),
    expects: 'text',
    accepts: (value) => typeof value === 'string',
  };
}

/** The kinds of value that a setting can have. Each function takes the default first. */
export const settingKinds = { flag, integer, choice, text };
