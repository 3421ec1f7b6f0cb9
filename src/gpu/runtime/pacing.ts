// WebGPU has no frames and no back pressure, and the RHI's memory is finite. So work is cut into frames by its size, which
// lets the driver reuse command and staging memory, and a caller that is far ahead of the GPU, or of the
// auxiliary thread, is blocked.
import type { Fence, Runtime, TaskEvent } from '../../core.js';
import type { Core } from './load.js';

const MiB = 2 ** 20;
const FRAME_BYTES = 4 * MiB;
/** Of the shared heap, which makes 128 MiB by default. */
const SHARE_IN_FLIGHT = 1 / 8;
/** V8 cannot see what an object holds on the GPU, so it is told each time that this much has been created. */
const BYTES_FOR_A_COLLECTION = 256 * MiB;

export class Pacing {
  readonly #core: Core;
  readonly #runtime: Runtime;
  readonly #fail: (error: unknown) => void;
  readonly #inFlight: { done: Fence; built: TaskEvent; bytes: number }[] = [];
  readonly #mostBytesInFlight: number;
  #bytesInFlight = 0;
  #bytes = 0;
  #created = 0;

  constructor(core: Core, runtime: Runtime, fail: (error: unknown) => void) {
    this.#core = core;
    this.#runtime = runtime;
    this.#fail = fail;
    this.#mostBytesInFlight = core.setting('heap.bytes') * SHARE_IN_FLIGHT;
  }

  /** Returns whether it is time to end the frame. */
  add(bytes: number): boolean {
    this.#bytes += bytes;
    return this.#bytes >= FRAME_BYTES;
  }

  endFrame(): void {
    const inFlight = this.#inFlight;
    const { device, fence, waitSync } = this.#core;
    this.#runtime.frame(() => {}).catch(this.#fail);
    inFlight.push({ done: fence({ depth: 'gpu' }), built: device.whenBuilt(), bytes: this.#bytes });
    this.#bytesInFlight += this.#bytes;
    this.#bytes = 0;
    while (inFlight.length > 1 && this.#bytesInFlight > this.#mostBytesInFlight) {
      const [{ done, built, bytes }] = inFlight.splice(0, 1);
      this.#bytesInFlight -= bytes;
      done.waitSync();
      // No fence waits for a resource that nothing uses, and it is destroyed only after all earlier creations.
      waitSync(built);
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
