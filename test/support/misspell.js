import { start } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { afterAll, beforeAll, expect } from 'vitest';
import { closeQuietly, thrownBy } from '../rhi/support/harness.js';

/** One runtime for a file. Keys are checked by the calling thread, so it needs no other. */
export function useOneThread(setUp) {
  const backend = nullBackend({ log: true });
  let runtime;
  beforeAll(async () => {
    runtime = await start({ backend, settings: { threads: 'none', workers: 0 } });
    await setUp?.(runtime);
  });
  afterAll(() => closeQuietly(runtime));
  return backend;
}

export function expectRefusal(action, code, ...parts) {
  const error = thrownBy(action);
  expect(error?.code, error?.message ?? 'nothing was thrown').toBe(code);
  for (const part of parts) expect(error.message).toContain(part);
}

/** What an error says about a misspelt key or value. */
export const misspelt = (given, meant) => [`"${given}"`, `Did you mean "${meant}"?`];

/** Swaps the first two letters of a key. */
const misspell = (key) => key[1] + key[0] + key.slice(2);

/** Every copy of `options` that has one key misspelt, at any depth, with that key's two spellings. */
export function* eachMisspelling(options) {
  if (!Array.isArray(options) && options?.constructor !== Object) return;
  for (const [key, value] of Object.entries(options)) {
    if (Array.isArray(options)) {
      for (const [item, ...keys] of eachMisspelling(value)) yield [options.with(key, item), ...keys];
      continue;
    }
    const { [key]: _, ...others } = options;
    yield [{ ...others, [misspell(key)]: value }, misspell(key), key];
    for (const [part, ...keys] of eachMisspelling(value)) yield [{ ...options, [key]: part }, ...keys];
  }
}

/** `use` must take `options` as they are, and refuse them with any one key misspelt. */
export function expectEveryKeyChecked(code, options, use) {
  for (const [wrong, given, meant] of eachMisspelling(options))
    expectRefusal(() => use(wrong), code, ...misspelt(given, meant));
  use(options);
}
