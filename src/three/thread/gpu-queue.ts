import type { Reflected } from '../protocol.js';

/** One frame on the GPU and one waiting keep it busy. More only add delay. */
const MAX_QUEUED = 2;

const POLL_MS = 2;

/** Counts the frames that the GPU has not finished, so that the page's frames are answered no faster than it draws. */
export class GpuQueue {
  readonly #gl: WebGL2RenderingContext | undefined;
  readonly #queue: Pick<GPUQueue, 'onSubmittedWorkDone' | 'submit'> | undefined;
  readonly #frames: { isDone(): boolean }[] = [];
  readonly #waiting: (() => void)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(renderer: Reflected) {
    this.#gl = renderer.isWebGLRenderer ? renderer.getContext() : (renderer.backend.gl ?? undefined);
    this.#queue = renderer.backend?.device?.queue;
  }

  markFrame(): void {
    const gl = this.#gl;
    if (gl === undefined) {
      let isDone = false;
      const end = (): void => {
        isDone = true;
      };
      this.#queue?.onSubmittedWorkDone().then(end, end);
      this.#frames.push({ isDone: () => isDone });
      return;
    }
    const sync = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl.flush();
    if (sync === null) return;
    this.#frames.push({
      isDone() {
        if (gl.getSyncParameter(sync, gl.SYNC_STATUS) === gl.UNSIGNALED) return false;
        gl.deleteSync(sync);
        return true;
      },
    });
  }

  get isBehind(): boolean {
    while (this.#frames[0]?.isDone()) this.#frames.shift();
    if (this.#frames.length <= MAX_QUEUED) return false;
    // Firefox looks for finished work at each submit, and otherwise only every 100 ms (Mozilla bug 1870699).
    this.#queue?.submit([]);
    return true;
  }

  /**
   * Calls back once the GPU is not behind. Never synchronously, so that an error of the frame reaches the page first.
   */
  whenRoom(callback: () => void): void {
    this.#waiting.push(callback);
    queueMicrotask(() => this.#poll());
  }

  #poll(): void {
    clearTimeout(this.#timer);
    if (this.#waiting.length === 0) return;
    if (this.isBehind) this.#timer = setTimeout(() => this.#poll(), POLL_MS);
    else for (const callback of this.#waiting.splice(0)) callback();
  }

  close(): void {
    this.#waiting.length = 0;
  }
}
