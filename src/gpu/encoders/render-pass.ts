import type { RenderPassEncoder } from '../../core.js';
import { refuse } from '../errors.js';
import { color, float, instance, sequence, u32 } from '../idl/convert.js';
import { STATE } from '../state.js';
import { type PassDescriptor, renderPassDescriptor, rhiPassOf, zeroDiscarded } from './attachments.js';
import { GPURenderBundle } from './bundle.js';
import { GPURenderCommands } from './draws.js';
import type { IndirectCopies } from './indirect.js';
import { PassState } from './pass-base.js';
import { DRAW_BYTES, type ListRecording } from './recording.js';
import { beginTimestamps } from './timestamps.js';

const bundleList = sequence(instance(GPURenderBundle));

type RenderPass = PassState<RenderPassEncoder, ListRecording>;

export class GPURenderPassEncoder extends GPURenderCommands<RenderPass> {
  readonly #descriptor: PassDescriptor;
  readonly #bundlesCopies = new Set<IndirectCopies>();
  #afterEnd = (): void => {};

  constructor(recording: ListRecording, given: unknown) {
    const descriptor = renderPassDescriptor(given, 'the descriptor');
    super(new PassState(recording, 'render pass', descriptor.label));
    this.#descriptor = descriptor;
    recording.command('beginRenderPass()', (list) => {
      const pass = rhiPassOf(recording, descriptor);
      const endTimestamps = beginTimestamps(recording, list, descriptor.timestampWrites);
      this[STATE].rhi = list.beginRenderPass(pass);
      this.#afterEnd = () => {
        endTimestamps();
        zeroDiscarded(list, descriptor);
      };
    });
  }

  setViewport(
    ...given: [x: number, y: number, width: number, height: number, minDepth: number, maxDepth: number]
  ): void {
    const [x, y, width, height, near, far] = Array.from({ length: 6 }, (_, at) =>
      float(given[at], 'the viewport'),
    );
    this[STATE].command('setViewport()', (pass) => pass.setViewport(x, y, width, height, near, far));
  }

  setScissorRect(...given: [x: number, y: number, width: number, height: number]): void {
    const [x, y, width, height] = Array.from({ length: 4 }, (_, at) => u32(given[at], 'the scissor'));
    this[STATE].command('setScissorRect()', (pass) => pass.setScissorRect(x, y, width, height));
  }

  setBlendConstant(given: GPUColor): void {
    const constant = color(given, 'the blend constant');
    this[STATE].command('setBlendConstant()', (pass) => pass.setBlendConstant(constant));
  }

  setStencilReference(given: number): void {
    const reference = u32(given, 'the reference') & 0xff;
    this[STATE].command('setStencilReference()', (pass) => pass.setStencilReference(reference));
  }

  beginOcclusionQuery(given: number): void {
    const index = u32(given, 'the index');
    this[STATE].command('beginOcclusionQuery()', (pass) => {
      this.#descriptor.occlusionQuerySet?.[STATE].requireRange(index, 1);
      pass.beginOcclusionQuery(index);
    });
  }

  endOcclusionQuery(): void {
    this[STATE].command('endOcclusionQuery()', (pass) => pass.endOcclusionQuery());
  }

  executeBundles(given: Iterable<GPURenderBundle>): void {
    const state = this[STATE];
    const bundles = bundleList(given, 'the bundles').map((bundle) => bundle[STATE]);
    state.command('executeBundles()', (pass) => {
      pass.executeBundles(bundles.map((bundle) => state.recording.use(bundle)));
      for (const { draws, copies } of bundles) {
        state.draws += draws;
        if (copies !== undefined) this.#bundlesCopies.add(copies);
      }
    });
  }

  end(): void {
    const state = this[STATE];
    const { maxDrawCount } = this.#descriptor;
    state.end((pass) => {
      if (state.draws > maxDrawCount)
        refuse(`${state} has ${state.draws} draws, and a maxDrawCount of ${maxDrawCount}.`);
      for (const copies of [state.copies, ...this.#bundlesCopies]) copies?.record(state.recording.list);
      pass.end();
      this.#afterEnd();
      state.recording.weight += state.draws * DRAW_BYTES;
    });
  }
}
