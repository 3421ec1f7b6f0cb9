// The runtime's one SharedArrayBuffer, as this thread sees it. It never grows, because views that follow a
// growable buffer are many times slower, and pages that are never touched cost nothing.

/** The index of a 32-bit word. Blocks start at even addresses, so `address / 2` indexes `f64`. 0 is "none". */
export type Address = number;

/**
 * Names the words of a record in shared memory. `words` is the record's size. A 64-bit field takes two names, at an
 * even offset.
 *
 * @example
 * const Queue = layout('head', 'tail');
 * const head = i32[queue + Queue.head];
 */
export function layout<const Name extends string>(
  ...names: Name[]
): Readonly<Record<Name | 'words', number>> {
  const offsets = names.map((name, offset) => [name, offset]);
  return Object.fromEntries([...offsets, ['words', names.length + (names.length & 1)]]);
}

/** The address of each module's fixed state. The heap begins at `end`. All of it is valid when zero. */
export const regions = {
  settings: 64,
  heap: 320,
  threads: 512,
  failure: 1600,
  names: 3712,
  tasks: 3744,
  faults: 3776,
  trace: 3808,
  blocks: 3840,
  results: 3872,
  lists: 3904,
  queueBudget: 3936,
  listBudget: 3968,
  renderQueue: 4000,
  commands: 4064,
  pipes: 4096,
  lifecycle: 4352,
  frameLog: 4384,
  firstGeneration: 4416,
  failedEvents: 4448,
  freedBlocks: 4736,
  end: 20_880,
} as const;

// Variables, so that a hot path reaches memory with one load (benchmarks: enqueue-postmessage, draws-c).
export let i32: Int32Array;
export let u32: Uint32Array;
export let f32: Float32Array;
export let f64: Float64Array;
export let u16: Uint16Array;
export let u8: Uint8Array;

/** A heap is a WebAssembly memory wherever one can be reserved, so that kernels can work on it. */
export type HeapMemory = WebAssembly.Memory | ArrayBufferLike;
export let webAssemblyMemory: WebAssembly.Memory | undefined;

export function useMemory(memory: HeapMemory): void {
  webAssemblyMemory = 'buffer' in memory ? memory : undefined;
  const buffer = webAssemblyMemory?.buffer ?? (memory as ArrayBufferLike);
  i32 = new Int32Array(buffer);
  u32 = new Uint32Array(buffer);
  f32 = new Float32Array(buffer);
  f64 = new Float64Array(buffer);
  u16 = new Uint16Array(buffer);
  u8 = new Uint8Array(buffer);
}

/** Lets go of the shared memory. The fixed regions stay readable, as zeros. */
export function dropMemory(): void {
  useMemory(new ArrayBuffer(regions.end * 4));
}

dropMemory();
