// WebGPU skips an indirect draw or dispatch whose arguments are out of range, where Vulkan may crash or run for hours.
// So the GPU reads them from a copy, in which a shader has zeroed such ones just before.
import type {
  BindGroupHandle,
  BufferHandle,
  ComputePipelineHandle,
  IndirectCopy,
  OpenList,
} from '../../core.js';
import { GPUBufferUsage as Usage } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { State } from '../state.js';

/** Each kind of command, as its number of arguments. */
export const Indirect = { dispatch: 3, draw: 4, indexedDraw: 5 } as const;

/** A page has this header, then the arguments, and then a check for each command. */
const HEADER_BYTES = 8;
const CHECK_BYTES = 12;
const FIRST_PAGE_BYTES = 1024;
const LARGEST_PAGE_BYTES = 2 ** 18;
/** Arguments that lie no further apart than this are copied together. */
const GAP_BYTES = 64;
const WORKGROUP = 64;
const label = 'Indirect arguments';

const wgslFor = (hasFirstInstance: boolean): string => `
@group(0) @binding(0) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(${WORKGROUP}) fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= words[0]) { return; }
  let check = words[1] + 3 * id.x;
  let at = words[check];
  let kind = words[check + 1];
  let limit = words[check + 2];
  var isValid = ${hasFirstInstance} || words[at + kind - 1] == 0;
  if (kind == ${Indirect.dispatch}) { isValid = max(words[at], max(words[at + 1], words[at + 2])) <= limit; }
  if (kind == ${Indirect.indexedDraw}) { isValid &= words[at] <= limit && words[at + 2] <= limit - words[at]; }
  for (var word = at; !isValid && word < at + kind; word++) { words[word] = 0; }
}`;

interface Page {
  readonly bytes: number;
  readonly buffer: BufferHandle;
  /** It keeps the buffer. */
  readonly group: BindGroupHandle;
}

interface FilledPage {
  readonly page: Page;
  readonly runs: {
    readonly source: BufferHandle;
    readonly start: number;
    end: number;
    readonly at: number;
  }[];
  /** For each command: the word at which its arguments start, its kind and its limit. */
  readonly checks: number[];
  end: number;
}

/** All passes use the same pages, since each fills them just before it runs. */
const shared = new WeakMap<Owner, { pipeline: ComputePipelineHandle; pages: Page[] }>();

function sharedBy(owner: Owner): { pipeline: ComputePipelineHandle; pages: Page[] } {
  let known = shared.get(owner);
  if (known === undefined) {
    const { rhi, features } = owner;
    const module = owner.keep(
      rhi.createShader({ label, wgsl: wgslFor(features.has('indirect-first-instance')) }),
    );
    known = {
      pipeline: owner.keep(rhi.createComputePipeline({ label, layout: 'auto', compute: { module } })),
      pages: [],
    };
    shared.set(owner, known);
  }
  return known;
}

function createPage(owner: Owner, index: number): Page {
  const { rhi } = owner;
  const layout = rhi.getBindGroupLayout(sharedBy(owner).pipeline, 0);
  const bytes = Math.min(FIRST_PAGE_BYTES * 4 ** index, LARGEST_PAGE_BYTES);
  const buffer = rhi.createBuffer({
    label,
    size: bytes,
    usage: Usage.STORAGE | Usage.INDIRECT | Usage.COPY_DST,
  });
  try {
    return {
      bytes,
      buffer,
      group: rhi.createBindGroup({ label, layout, entries: [{ binding: 0, buffer }] }),
    };
  } finally {
    rhi.release(buffer);
  }
}

/** The copies for one render pass, one bundle or one dispatch. */
export class IndirectCopies {
  readonly #owner: Owner;
  /** A bundle needs its own, as its draws name them for good. */
  readonly #ownsPages: boolean;
  readonly #filled: FilledPage[] = [];

  constructor(owner: Owner, ownsPages: boolean) {
    this.#owner = owner;
    this.#ownsPages = ownsPages;
  }

  /** `limit` is the number of indices, or the most workgroups. */
  add(source: BufferHandle, offset: number, kind: number, limit: number): IndirectCopy {
    let filled = this.#filled.at(-1);
    const needed = GAP_BYTES + 4 * kind + CHECK_BYTES;
    if (filled === undefined || filled.end + 4 * filled.checks.length + needed > filled.page.bytes) {
      filled = { page: this.#pageAt(this.#filled.length), runs: [], checks: [], end: HEADER_BYTES };
      this.#filled.push(filled);
    }
    let run = filled.runs.at(-1);
    if (run?.source !== source || offset < run.end || offset > run.end + GAP_BYTES || offset % 4 !== 0) {
      run = { source, start: offset, end: offset, at: filled.end };
      filled.runs.push(run);
    }
    const at = run.at + offset - run.start;
    run.end = offset + 4 * kind;
    filled.end = at + 4 * kind;
    filled.checks.push(at / 4, kind, limit);
    return { buffer: filled.page.buffer, offset: at };
  }

  /** Call it while the pass is open. */
  record(list: OpenList): void {
    const { pipeline } = sharedBy(this.#owner);
    list.interrupt(() => {
      for (const { page, runs, checks, end } of this.#filled) {
        list.writeBuffer(page.buffer, 0, Uint32Array.of(checks.length / 3, end / 4));
        for (const run of runs)
          list.copyBufferToBuffer(run.source, run.start, page.buffer, run.at, run.end - run.start);
        list.writeBuffer(page.buffer, end, Uint32Array.from(checks));
      }
      const pass = list.beginComputePass({ label });
      pass.setPipeline(pipeline);
      for (const { page, checks } of this.#filled) {
        pass.setBindGroup(0, page.group);
        pass.dispatchWorkgroups(Math.ceil(checks.length / 3 / WORKGROUP));
      }
      pass.end();
    });
  }

  #pageAt(index: number): Page {
    const owner = this.#owner;
    const { pages } = sharedBy(owner);
    if (!this.#ownsPages && index < pages.length) return pages[index];
    const page = createPage(owner, index);
    if (this.#ownsPages)
      Object.assign(new State(owner, 'bind group', label), { handle: page.group }).hold(this);
    else {
      owner.keep(page.group);
      pages.push(page);
    }
    return page;
  }
}
