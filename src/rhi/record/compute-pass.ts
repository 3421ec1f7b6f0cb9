import { RenderpipeError } from '../../base/errors.js';
import { type Address, i32 } from '../../memory/views.js';
import { rhiContext } from '../context.js';
import { TextureUsage } from '../descriptors.js';
import { Access } from '../driver/driver.js';
import { encode, header, Op, wordsOf } from '../driver/stream.js';
import type { ComputePassEncoder, IndirectCopy } from '../lists.js';
import { Checker } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';
import { passName } from './attachments.js';
import { BoundGroups, MAX_GROUP_WORDS } from './bound-groups.js';
import { useIndirect } from './indirect.js';
import { allocateInList, discardSteps, Needs, Step, StepKind } from './list-row.js';
import type { ListWriter, OpenPass } from './list-writer.js';
import { UsageScope } from './usage-scope.js';

const STREAM_WORDS = wordsOf(Op.setComputePipeline) + MAX_GROUP_WORDS + wordsOf(Op.dispatch) + 1;

/** Each dispatch is a step with all of its state, so barriers and new primaries can come between any two. */
export class ComputePass implements ComputePassEncoder, OpenPass {
  readonly name: string;
  private readonly writer: ListWriter;
  private readonly check: Checker;
  readonly isOptional: boolean;
  private readonly groups = new BoundGroups();
  /** Retains what has been set, which no step uses until there is a dispatch. */
  private readonly bound = new UsageScope();
  private readonly steps: Address[] = [];
  private pipeline: Resource<'computePipeline'> | null = null;

  constructor(writer: ListWriter, label: string, isOptional: boolean) {
    this.isOptional = isOptional;
    this.name = passName(label);
    this.writer = writer;
    this.check = new Checker(this.name);
    writer.debug(Op.pushDebugGroup, label || 'Compute', 1);
  }

  setPipeline(pipeline: number): void {
    this.requireOpen();
    const resource = lookUp(pipeline, 'computePipeline');
    this.bound.keep(resource);
    this.pipeline = resource;
  }

  setBindGroup(index: number, group: number | null, dynamicOffsets?: number | ArrayLike<number>): void {
    this.requireOpen();
    if (group !== null) this.bound.keep(lookUp(group, 'bindGroup'));
    this.groups.set(index, group, dynamicOffsets, null);
  }

  dispatchWorkgroups(x: number, y = 1, z = 1): void {
    this.useState();
    const limit = rhiContext().limits.maxComputeWorkgroupsPerDimension;
    this.append(
      Op.dispatch,
      [x, y, z].map((count) => this.check.integer('a workgroup count', count, 0, limit, 'RP_OUT_OF_BOUNDS')),
    );
  }

  dispatchWorkgroupsIndirect(handle: number, offset = 0, copy?: IndirectCopy): void {
    const scope = this.useState();
    useIndirect(scope, handle, offset, 12);
    if (copy) useIndirect(scope, copy.buffer, copy.offset, 12);
    this.append(Op.dispatchIndirect, copy ? [copy.buffer, copy.offset] : [handle, offset]);
  }

  end(): void {
    this.requireOpen();
    this.writer.pass = null;
    this.bound.abandon();
    this.writer.debug(Op.popDebugGroup, '', -1);
    this.writer.ended();
  }

  discard(cause: Address): void {
    const { writer } = this;
    // A dispatch that was refused, or never came, would have written the bound storage, so that is poisoned.
    const groups = this.isOptional ? [] : this.groups.all();
    for (const { resource, access, range } of groups.flatMap(({ uses }) => uses)) {
      if (access !== Access.storageWrite) continue;
      if (range === null) writer.scope().useBuffer(resource, access);
      else writer.scope().useTexture(resource, access, range);
      writer.discardScope(cause);
    }
    this.bound.abandon();
    discardSteps(this.steps, cause);
    writer.pass = null;
    writer.debug(Op.popDebugGroup, '', -1);
  }

  private requireOpen(): void {
    if (this.writer.pass !== this)
      throw new RenderpipeError('RP_RHI_LIST_STATE', `${this.name} has ended. Begin another pass.`);
  }

  private useState(): UsageScope {
    this.requireOpen();
    const pipeline =
      this.pipeline ?? this.check.fail('a dispatch has no pipeline. Call setPipeline first.', 'RP_UNBOUND');
    this.groups.match(pipeline);
    const scope = this.writer.scope();
    scope.keep(pipeline);
    for (const group of this.groups.matched()) scope.useGroup(group);
    return scope;
  }

  private append(op: number, fields: number[]): void {
    const { writer, groups } = this;
    const stream = allocateInList(writer.row, STREAM_WORDS);
    groups.rewriteAll();
    const afterState = groups.write(
      encode(stream, Op.setComputePipeline, [(this.pipeline as Resource).handle]),
    );
    i32[encode(afterState, op, fields)] = header(Op.end, 1);
    const needs = groups.matched().some(bindsAttachment) ? Needs.graphics : Needs.compute;
    this.steps.push(writer.step(StepKind.commands, needs, stream));
    if (this.isOptional) i32[this.steps[0] + Step.optionalSteps]++;
  }
}

/** Attachments never leave the graphics queue, since sharing them would cost their compression. */
function bindsAttachment(group: Resource): boolean {
  return group.uses.some(
    ({ resource: { description } }) =>
      description.kind === 'texture' && description.usage & TextureUsage.RENDER_ATTACHMENT,
  );
}
