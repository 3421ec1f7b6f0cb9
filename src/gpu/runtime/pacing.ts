// WebGPU has no frames and no back pressure, and the RHI's memory is finite. So work is cut into frames by its size, which
// lets the driver reuse command and staging memory, and a caller that is far ahead of the GPU is blocked.
import type { Fence, Runtime } from '../../core.js';
import type { Core } from './load.js';

const MiB = 2 ** 20;
const FRAME_BYTES = 4 * MiB;
const MOST_BYTES_IN_FLIGHT = 128 * MiB;
/** V8 cannot see what an object holds on the GPU, so it is told each time that this much has been created. */
const BYTES_FOR_A_COLLECTION = 256 * MiB;

export class Pacing {
  readonly #core: Core;
  readonly #runtime: Runtime;
  readonly #fail: (error: unknown) => void;
  readonly #inFlight: { done: Fence; bytes: number }[] = [];
  #bytesInFlight = 0;
  #bytes = 0;
  #created = 0;

  constructor(core: Core, runtime: Runtime, fail: (error: unknown) => void) {
    this.#core = core;
    this.#runtime = runtime;
    this.#fail = fail;
  }

  /** Returns whether it is time to end the frame. */
  add(bytes: number): boolean {
    this.#bytes += bytes;
    return this.#bytes >= FRAME_BYTES;
  }

  endFrame(): void {
    const inFlight = this.#inFlight;
    this.#runtime.frame(() => {}).catch(this.#fail);
    inFlight.push({ done: this.#core.fence({ depth: 'gpu' }), bytes: this.#bytes });
    this.#bytesInFlight += this.#bytes;
    this.#bytes = 0;
    while (inFlight.length > 1 && this.#bytesInFlight > MOST_BYTES_IN_FLIGHT) {
      const [{ done, bytes }] = inFlight.splice(0, 1);
      this.#bytesInFlight -= bytes;
      done.waitSync();
    }
  }

  /** Counts memory that only a `destroy` or a collection gives back. A `destroy` counts it again, negated. */
  noteCreated(bytes: number): void {
    this.#created = Math.max(this.#created + bytes, 0);
    if (this.#created < BYTES_FOR_A_COLLECTION) return;
    this.#created = 0;
    // It is never touched, so it takes no memory, but V8 counts it.
    new ArrayBuffer(BYTES_FOR_A_COLLECTION);
  }
}
