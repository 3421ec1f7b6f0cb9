import { type FileHandle, open } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import { RenderpipeError } from '../../core.js';

/** The path is left out, since it is a temporary name that the user never chose. */
export function unwritable(cause: unknown, where = ''): never {
  const { errno = 0, message } = cause as NodeJS.ErrnoException;
  const problem = `the animation cannot be written${where}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`;
  throw new RenderpipeError('RP_FILE_UNWRITABLE', problem, { cause });
}

/** A file whose parts are written in the order of the calls, whenever each is ready. A failure fails all that follow. */
export class OutputFile {
  #written: Promise<void> = Promise.resolve();

  private constructor(private readonly handle: FileHandle) {}

  static async open(path: string): Promise<OutputFile> {
    return new OutputFile(await open(path, 'w').catch(unwritable));
  }

  append(part: Uint8Array | Promise<Uint8Array>): Promise<void> {
    // It is awaited in its turn; until then a failure must not count as unhandled.
    Promise.resolve(part).catch(() => {});
    this.#written = this.#written.then(async () => {
      const bytes = await part;
      await this.handle.writeFile(bytes).catch(unwritable);
    });
    return this.#written;
  }

  /** `header` gives the bytes that replace the start of the file, once all of it is written. */
  async finish(header?: () => Uint8Array): Promise<void> {
    await this.#written;
    const bytes = header?.();
    if (bytes) await this.handle.write(bytes, 0, bytes.length, 0).catch(unwritable);
    await this.handle.close().catch(unwritable);
  }

  async abort(): Promise<void> {
    await this.#written.catch(() => {});
    await this.handle.close().catch(() => {});
  }
}
