// Render bundles. The RHI records one inside a single call, so the encoder keeps its commands until `finish`.
import type {
  BundleEncoder,
  Device,
  RenderBundleDescriptor,
  RenderBundleHandle,
  ResourceHandle,
} from '../../core.js';
import {
  dictionary,
  flag,
  label,
  labelled,
  nullable,
  optional,
  sequence,
  text,
  u32,
} from '../idl/convert.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';
import { GPURenderCommands } from './draws.js';
import type { IndirectCopies } from './indirect.js';
import { PassState } from './pass-base.js';
import { Recording } from './recording.js';

const encoderDescriptor = dictionary({
  label,
  colorFormats: sequence(nullable(text)),
  depthStencilFormat: optional(text),
  sampleCount: optional(u32),
  depthReadOnly: optional(flag),
  stencilReadOnly: optional(flag),
});

const METHODS = [
  'setPipeline',
  'setBindGroup',
  'setVertexBuffer',
  'setIndexBuffer',
  'draw',
  'drawIndexed',
  'drawIndirect',
  'drawIndexedIndirect',
  'insertDebugMarker',
] as const satisfies (keyof BundleEncoder)[];

class Calls {
  readonly #calls: [method: keyof BundleEncoder, args: unknown[]][] = [];

  static {
    for (const method of METHODS) {
      (Calls.prototype as unknown as BundleEncoder)[method] = function (this: Calls, ...args: unknown[]) {
        this.#calls.push([method, args]);
      };
    }
  }

  replay(draws: BundleEncoder): void {
    for (const [method, args] of this.#calls) Reflect.apply(draws[method], draws, args);
  }
}

/** Holds a reference to each part, whose object may be collected before `finish`. */
class BundleRecording extends Recording {
  protected override add(part: State): void {
    super.add(part);
    if (this.isHeld) this.owner.rhi.retain(part.handle as ResourceHandle);
  }

  protected override free(rhi: Device): void {
    for (const { handle } of this.parts) rhi.release(handle as ResourceHandle);
  }
}

export class BundleState extends State<RenderBundleHandle> {
  draws = 0;
  copies: IndirectCopies | undefined;
}

export class GPURenderBundle extends GPUObjectBase<BundleState> {}

export class GPURenderBundleEncoder extends GPURenderCommands<PassState<BundleEncoder>> {
  readonly #descriptor: RenderBundleDescriptor;

  constructor(state: PassState<BundleEncoder>, descriptor: RenderBundleDescriptor) {
    super(state);
    this.#descriptor = descriptor;
  }

  finish(descriptor?: GPURenderBundleDescriptor): GPURenderBundle {
    const { label } = labelled(descriptor, 'the descriptor');
    const pass = this[STATE];
    const { recording, rhi: calls } = pass;
    const state = new BundleState(pass.owner, 'render bundle', label);
    const bundle = new GPURenderBundle(state);
    if (!recording.isFinished) pass.end(() => {});
    if (recording.beginFinish('finish()')) {
      state.draws = pass.draws;
      state.copies = pass.copies;
      state.build(bundle, 'finish()', (rhi) => {
        // With what its bind groups are made from, since a group passes no `destroy` on.
        for (const part of recording.parts) for (const each of [part, ...part.parts]) state.use(each);
        return rhi.createRenderBundle({ ...this.#descriptor, label }, (draws) =>
          (calls as unknown as Calls).replay(draws),
        );
      });
    } else state.inheritFailure(recording);
    recording.release();
    return bundle;
  }
}

export function createRenderBundleEncoder(owner: Owner, given: unknown): GPURenderBundleEncoder {
  const descriptor = encoderDescriptor(given, 'the descriptor');
  for (const format of [...descriptor.colorFormats, descriptor.depthStencilFormat])
    if (format != null) owner.traitsOf(format);
  const recording = new BundleRecording(owner, 'render bundle encoder', descriptor.label);
  const pass = new PassState<BundleEncoder>(recording, recording.kind, recording.label);
  const encoder = new GPURenderBundleEncoder(pass, descriptor as RenderBundleDescriptor);
  recording.check('createRenderBundleEncoder()', () => {
    const { rhi } = owner;
    // An empty bundle has the RHI check the descriptor.
    rhi.release(rhi.createRenderBundle(descriptor as RenderBundleDescriptor, () => {}));
    recording.hold(encoder);
    pass.rhi = new Calls() as unknown as BundleEncoder;
  });
  return encoder;
}
