// A worker's console goes through the main thread's event loop, and so falls silent while the game thread
// blocks. This one writes to the process's own descriptors.
import { Console } from 'node:console';
import { writeSync } from 'node:fs';
import { Writable } from 'node:stream';

const never = new Int32Array(new SharedArrayBuffer(4));

function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // A pipe may be non-blocking and full. Any other failure means that nobody is reading.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return;
      Atomics.wait(never, 0, 0, 1);
    }
  }
}

function streamTo(descriptor: number): Writable {
  const stream = new Writable();
  // A Writable would schedule a callback for each write, and these threads never return to run them.
  stream.write = (text: string): boolean => {
    writeAll(descriptor, Buffer.from(text));
    return true;
  };
  return stream;
}

export function useDirectConsole(): void {
  globalThis.console = new Console({ stdout: streamTo(1), stderr: streamTo(2), ignoreErrors: false });
}
