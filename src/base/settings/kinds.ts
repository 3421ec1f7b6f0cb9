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

function flag(initial: boolean, change: Change, description: string): Setting<boolean> {
  return {
    default: initial,
    description,
    live: change === 'live',
    expects: 'true or false',
    choices: [false, true],
    accepts: (value) => typeof value === 'boolean',
  };
}

function integer(
  initial: number,
  [min, max]: readonly [number, number],
  change: Change,
  description: string,
): Setting<number> {
  return {
    default: initial,
    description,
    live: change === 'live',
    expects: `a whole number from ${min} to ${max}`,
    accepts: (value) => Number.isInteger(value) && (value as number) >= min && (value as number) <= max,
  };
}

function choice<const Value extends number | string>(
  initial: NoInfer<Value>,
  choices: readonly Value[],
  change: Change,
  description: string,
): Setting<Value> {
  return {
    default: initial,
    description,
    live: change === 'live',
    expects: `one of ${choices.join(', ')}`,
    choices,
    accepts: (value) => choices.includes(value as Value),
  };
}

/** Free text has no place in shared memory, so it is always fixed at start. */
function text(initial: string, description: string): Setting<string> {
  return {
    default: initial,
    description,
    live: false,
    expects: 'text',
    accepts: (value) => typeof value === 'string',
  };
}

/** The kinds of value that a setting can have. Each function takes the default first. */
export const settingKinds = { flag, integer, choice, text };
