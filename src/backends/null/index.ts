import { KnownKeys } from '../../base/keys.js';
import { type Backend, defineBackend } from '../../rhi/driver/index.js';
import { NullDriver } from './driver.js';

/** The back end that `nullBackend` returns. */
export interface NullBackend extends Backend {
  /**
   * The lines logged since the last call: each creation and destruction, and each command as it is submitted. Call it
   * on any thread of the runtime, or on the game thread after closing.
   */
  takeLog(): string[];
}

const nullKeys = new KnownKeys<{ log?: boolean }>({ log: 'flag' });

/**
 * A back end with no GPU, for tests. It checks what it is given, finishes every submit at once, and reads back zeros.
 * With `log`, it notes what a real driver would have been told.
 *
 * @example
 * const backend = nullBackend({ log: true });
 * const runtime = await start({ backend, settings: { threads: 'none', workers: 0 } });
 * device.createBuffer({ label: 'Points', size: 16, usage: BufferUsage.VERTEX });
 * await flush();
 * console.log(backend.takeLog()[0]); // create buffer "Points"
 */
export function nullBackend(options: { log?: boolean } = {}): NullBackend {
  nullKeys.check(options, 'nullBackend()');
  let driver: NullDriver | null = null;
  const backend = defineBackend('null', async () => {
    driver = new NullDriver(Boolean(options.log));
    return driver;
  });
  return { ...backend, takeLog: () => driver?.takeLog() ?? [] };
}
