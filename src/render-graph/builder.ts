// Collects and checks the resources and passes of one run, before anything is recorded.
import {
  type BufferHandle,
  type DepthStencilAttachment,
  descriptorKeys,
  type ErrorCode,
  RenderpipeError,
  type TextureHandle,
} from '../core.js';
import { passKeys, type TransientBuffer, type TransientTexture, transientKeys } from './keys.js';
import type {
  GraphBuffer,
  GraphBuilder,
  GraphComputePass,
  GraphListPass,
  GraphRenderPass,
  GraphResource,
  GraphTexture,
  PassDeclaration,
} from './types.js';

export type Transient =
  { kind: 'texture'; descriptor: TransientTexture } | { kind: 'buffer'; descriptor: TransientBuffer };

export interface ResourceNode {
  readonly kind: GraphResource['kind'];
  readonly label: string;
  /** Null for an import. */
  readonly transient: Transient | null;
  /** The RHI resource. A transient has one only from its first pass to its last, and 0 otherwise. */
  handle: number;
}

export type PassBody =
  | { type: 'render'; pass: GraphRenderPass }
  | { type: 'compute'; pass: GraphComputePass }
  | { type: 'copy'; pass: GraphListPass };

export type PassNode = PassBody & {
  readonly reads: Set<ResourceNode>;
  readonly writes: Set<ResourceNode>;
  /** The writes that keep nothing of the old contents: cleared attachments and resolve targets. */
  readonly overwrites: Set<ResourceNode>;
};

export function badGraph(message: string): RenderpipeError {
  return new RenderpipeError('RP_BAD_GRAPH', message);
}

export function nameOf(thing: { kind?: string; label: string }): string {
  return `${thing.kind ?? 'pass'} ${JSON.stringify(thing.label)}`;
}

/**
 * Checks the keys of `value`, which is `owner` or a part of it. It runs for every pass, so the message is built only
 * on failure.
 */
export function checkKeys(
  keys: { problemWith(value: unknown): string | undefined },
  value: unknown,
  kind: string,
  owner: { label?: string },
  code: ErrorCode = 'RP_BAD_DESCRIPTOR',
): void {
  const problem = keys.problemWith(value);
  if (problem === undefined) return;
  throw new RenderpipeError(code, `${nameOf({ kind, label: owner?.label ?? '' })}: ${problem}`);
}

export class Builder implements GraphBuilder {
  readonly passes: PassNode[] = [];
  private readonly resources = new Set<unknown>();
  private readonly imports = new Map<number, ResourceNode>();
  private readonly written = new Set<ResourceNode>();
  private sealed = false;

  createTexture(given: TransientTexture): GraphTexture {
    checkKeys(transientKeys.texture, given, 'texture', given);
    const { label, size, dimension, format, viewFormats, usage, mipLevelCount, sampleCount } = given;
    const descriptor = { label, size, dimension, format, viewFormats, usage, mipLevelCount, sampleCount };
    return this.declare('texture', label, { kind: 'texture', descriptor }, 0) as GraphTexture;
  }

  createBuffer(given: TransientBuffer): GraphBuffer {
    checkKeys(transientKeys.buffer, given, 'buffer', given);
    const { label, size, usage } = given;
    return this.declare(
      'buffer',
      label,
      { kind: 'buffer', descriptor: { label, size, usage } },
      0,
    ) as GraphBuffer;
  }

  importTexture(texture: TextureHandle, label?: string): GraphTexture {
    return (this.imports.get(texture) ?? this.declare('texture', label, null, texture)) as GraphTexture;
  }

  importBuffer(buffer: BufferHandle, label?: string): GraphBuffer {
    return (this.imports.get(buffer) ?? this.declare('buffer', label, null, buffer)) as GraphBuffer;
  }

  addRenderPass<Args>(pass: GraphRenderPass<Args>): void {
    const node = this.begin({ type: 'render', pass: pass as GraphRenderPass });
    const attach = (texture: GraphTexture, cleared: boolean, readOnly?: boolean) => {
      const resource = this.find(texture, pass);
      if (!cleared) node.reads.add(resource);
      if (!readOnly) node.writes.add(resource);
      // An optional pass that is skipped leaves the old contents.
      if (cleared && !pass.optional && hasOneSubresource(resource)) node.overwrites.add(resource);
    };
    for (const color of arrayOf(pass, 'colorAttachments', pass.colorAttachments)) {
      if (color === null || color === undefined) continue;
      checkKeys(descriptorKeys.colorAttachment, color, 'a color attachment of pass', pass);
      const { texture, resolveTarget, clearValue, loadOp = clearValue ? 'clear' : 'load' } = color;
      attach(texture, loadOp === 'clear');
      if (resolveTarget) attach(resolveTarget, true);
    }
    if (pass.depthStencilAttachment) {
      checkKeys(
        descriptorKeys.depthStencilAttachment,
        pass.depthStencilAttachment,
        'the depth attachment of pass',
        pass,
      );
      const { texture } = pass.depthStencilAttachment;
      const { cleared, readOnly } = effectOf(pass.depthStencilAttachment, this.find(texture, pass));
      attach(texture, cleared, readOnly);
    }
    this.add(node);
  }

  addComputePass<Args>(pass: GraphComputePass<Args>): void {
    this.add(this.begin({ type: 'compute', pass: pass as GraphComputePass }));
  }

  addPass<Args>(pass: GraphListPass<Args>): void {
    this.add(this.begin({ type: 'copy', pass: pass as GraphListPass }));
  }

  /** Refuses any later declaration, from code that kept the builder. */
  seal(): void {
    this.sealed = true;
  }

  private requireUnsealed(thing: { kind?: string; label: string }): void {
    if (this.sealed)
      throw badGraph(
        `${nameOf(thing)} was declared after the graph was built. Declare it in the function given to run.`,
      );
  }

  private declare(
    kind: GraphResource['kind'],
    label: string | undefined,
    transient: Transient | null,
    handle: number,
  ): ResourceNode {
    const resource = { kind, label: label ?? '', transient, handle };
    this.requireUnsealed(resource);
    this.resources.add(resource);
    if (transient === null) this.imports.set(handle, resource);
    return resource;
  }

  private find(resource: GraphResource, pass: PassDeclaration): ResourceNode {
    if (this.resources.has(resource)) return resource as ResourceNode;
    const what = typeof resource?.label === 'string' ? nameOf(resource) : String(resource);
    throw badGraph(
      `${nameOf(pass)} names ${what}, which is not a resource of this run. Create or import it with the same builder.`,
    );
  }

  private begin(body: PassBody): PassNode {
    const { pass } = body;
    checkKeys(passKeys[body.type], pass, 'pass', pass, 'RP_BAD_GRAPH');
    this.requireUnsealed(pass);
    const reads = this.findAll(pass, 'reads');
    const writes = this.findAll(pass, 'writes');
    return { type: body.type, pass, reads, writes, overwrites: new Set() } as PassNode;
  }

  private findAll(pass: PassDeclaration, key: 'reads' | 'writes'): Set<ResourceNode> {
    const found = new Set<ResourceNode>();
    for (const resource of arrayOf(pass, key, pass[key])) found.add(this.find(resource, pass));
    return found;
  }

  private add(node: PassNode): void {
    for (const resource of node.reads) {
      if (resource.transient === null || this.written.has(resource)) continue;
      throw badGraph(
        `${nameOf(node.pass)} reads ${nameOf(resource)}, which no earlier pass writes. Clear or write it first.`,
      );
    }
    requireOneRecorder(node);
    for (const resource of node.writes) this.written.add(resource);
    this.passes.push(node);
  }
}

function arrayOf<Item>(
  pass: PassDeclaration,
  key: string,
  items: readonly Item[] | undefined,
): readonly Item[] {
  if (Array.isArray(items ?? [])) return items ?? [];
  throw badGraph(`${nameOf(pass)} has ${key} that are not an array. Give an array, even for one.`);
}

/**
 * A pass is recorded by its `record` or by its `task`, never both. Only a render pass, which may just clear, can have
 * neither.
 */
function requireOneRecorder({ type, pass }: PassBody): void {
  const { task, args, record } = pass;
  const fail = (problem: string) => {
    throw badGraph(`${nameOf(pass)} ${problem}.`);
  };
  if (task === undefined) {
    if (type !== 'render' && typeof record !== 'function')
      fail('has no record function or task. Give it one');
    if (args !== undefined) fail('has args, but no task to give them to. Give it one');
  } else if (record !== undefined) fail('has both a record function and a task. Keep one');
  else if (task?.kind !== type) fail(`needs a task of the kind "${type}". Declare one with definePassTask`);
  else if (args !== undefined && typeof args !== 'function')
    fail('has args that are not a function. Give one that returns them');
}

/** Whether every aspect is cleared, and whether every one is read-only. An import is taken to have both. */
function effectOf(
  given: DepthStencilAttachment<GraphTexture>,
  { transient }: ResourceNode,
): { cleared: boolean; readOnly: boolean } {
  const format = transient?.kind === 'texture' ? String(transient.descriptor.format) : 'depth and stencil';
  const [hasDepth, hasStencil] = [format !== 'stencil8', format.includes('stencil')];
  const { stencilLoadOp, stencilStoreOp, depthReadOnly = false } = given;
  const clearValue = hasDepth ? given.depthClearValue : given.stencilClearValue;
  const {
    depthLoadOp = clearValue === undefined ? 'load' : 'clear',
    stencilReadOnly = depthReadOnly && stencilLoadOp === undefined && stencilStoreOp === undefined,
  } = given;
  const clearsStencil = !stencilReadOnly && (stencilLoadOp ?? depthLoadOp) === 'clear';
  return {
    cleared: (!hasDepth || depthLoadOp === 'clear') && (!hasStencil || clearsStencil),
    readOnly: (!hasDepth || depthReadOnly) && (!hasStencil || stencilReadOnly),
  };
}

/** Clearing one mip level or layer leaves the others, so it overwrites only a texture that has no others. */
function hasOneSubresource({ transient }: ResourceNode): boolean {
  if (transient?.kind !== 'texture') return false;
  const { size, mipLevelCount } = transient.descriptor;
  return (size?.[2] ?? 1) === 1 && (mipLevelCount ?? 1) === 1;
}
