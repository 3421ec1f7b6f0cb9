// Loads the SIMD kernels of assembly/ onto the shared heap, once for each thread. Their arguments are byte addresses.
import { binary, sharedFlagAt } from '#kernels';
import { type Block, heap, RenderpipeError } from '../../core.js';

/** Each is described where assembly/ defines it. */
export interface KernelFunctions {
  loadRig(rig: number, scratch: number): void;
  poseAt(rig: number, scratch: number, clip: number, time: number): void;
  poseInstance(
    rig: number,
    scratch: number,
    place: number,
    play: number,
    extras: number,
    parent: number,
    time: number,
  ): void;
  sampleWeights(
    rig: number,
    scratch: number,
    plays: number,
    count: number,
    extras: number,
    time: number,
    out: number,
  ): void;
  placeSocket(scratch: number, transform: number, out: number): void;
  placePart(rig: number, scratch: number, index: number): void;
  poseInstances(job: number, begin: number, end: number, time: number, bounds: number, scratch: number): void;
  placeRows(placed: number, count: number, bounds: number, gpuRows: number, rowNumbers: number): void;
  clearRows(bounds: number, row: number, count: number): void;
  deform(source: number, deformation: number, vertices: number, scratch: number): void;
  boundVertices(transform: number, vertices: number, count: number, stride: number, out: number): void;
  cullView(frustum: number, bounds: number, begin: number, end: number, passed: number, result: number): void;
  cullCasters(
    frustum: number,
    bounds: number,
    begin: number,
    end: number,
    passed: number,
    result: number,
  ): void;
  listRows(
    segments: number,
    count: number,
    pass: number,
    passed: number,
    merges: boolean,
    list: number,
    draws: number,
  ): void;
  listBlendedRows(
    segments: number,
    count: number,
    frustum: number,
    bounds: number,
    passed: number,
    merges: boolean,
    list: number,
    draws: number,
    scratch: number,
  ): void;
}

const LIMITS_HAVE_MAXIMUM = 1;
/** A cache line, so that no vector in the scratch straddles two. */
const ALIGNMENT = 64;
const SCRATCH_BYTES = 2 ** 17;

export const addressOf = (block: Block): number => heap.view(block).byteOffset;

/** The first aligned address in a block that has `SCRATCH_SLACK` bytes to spare. */
export const alignedAddressOf = (block: Block): number => (addressOf(block) + ALIGNMENT - 1) & -ALIGNMENT;
export const SCRATCH_SLACK = ALIGNMENT;

function instantiate(memory: WebAssembly.Memory): KernelFunctions {
  const bytes = Uint8Array.from(atob(binary), (character) => character.charCodeAt(0));
  if (memory.buffer instanceof ArrayBuffer) bytes[sharedFlagAt] = LIMITS_HAVE_MAXIMUM;
  try {
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env: { memory } });
    return exports as unknown as KernelFunctions;
  } catch (cause) {
    throw new RenderpipeError(
      'RP_NO_WEBASSEMBLY',
      "the scene's WebAssembly could not be compiled. Under a content security policy, add 'wasm-unsafe-eval' to " +
        'the script-src of the page and of its worker. The browser must also support WebAssembly SIMD.',
      { cause },
    );
  }
}

export class Kernels {
  readonly run: KernelFunctions;
  /** The whole heap. */
  readonly words: Int32Array;
  readonly floats: Float32Array;
  readonly doubles: Float64Array;
  private scratch = 0;

  constructor(memory: WebAssembly.Memory) {
    this.run = instantiate(memory);
    this.words = new Int32Array(memory.buffer);
    this.floats = new Float32Array(memory.buffer);
    this.doubles = new Float64Array(memory.buffer);
  }

  /**
   * Lends `use` the address of that many bytes. It must not wait, since the thread could then run other work that needs
   * them too. The usual sizes come from a block that the thread keeps, so a steady frame allocates none.
   */
  withScratch(bytes: number, use: (address: number) => void): void {
    if (bytes <= SCRATCH_BYTES) {
      this.scratch ||= alignedAddressOf(heap.allocate(Uint8Array, SCRATCH_BYTES + SCRATCH_SLACK));
      use(this.scratch);
      return;
    }
    const block = heap.allocate(Int32Array, Math.ceil((bytes + SCRATCH_SLACK) / 4));
    try {
      use(alignedAddressOf(block));
    } finally {
      heap.free(block);
    }
  }
}

/** Weak, so that the heap of a closed runtime can go. */
const loaded = new WeakMap<WebAssembly.Memory, Kernels>();

/** This thread's kernels, on the heap of the running runtime. */
export function kernels(): Kernels {
  const memory = heap.memory();
  if (memory === undefined) {
    throw new RenderpipeError(
      'RP_NO_WEBASSEMBLY',
      'the scene needs a WebAssembly memory, and none could be reserved. It takes 10 GiB of address space: raise ' +
        '`ulimit -v`, or run node with --disable-wasm-trap-handler, which needs no more than the heap.',
    );
  }
  let found = loaded.get(memory);
  if (found === undefined) {
    found = new Kernels(memory);
    loaded.set(memory, found);
  }
  return found;
}
