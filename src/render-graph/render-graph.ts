import {
  type BindGroupEntry,
  type BindGroupHandle,
  type BufferHandle,
  type ColorAttachment,
  type ComputeList,
  type DepthStencilAttachment,
  descriptorKeys,
  device,
  type ImmediateList,
  type PassTask,
  type RenderPassDescriptor,
  type TextureHandle,
} from '../core.js';
import { cull, type LivePass } from './cull.js';
import {
  badGraph,
  checkKeys,
  Declarations,
  nameOf,
  type PassNode,
  type ResourceNode,
} from './declarations.js';
import { Pool } from './pool.js';
import type {
  GraphBuffer,
  GraphBuilder,
  GraphComputePass,
  GraphRenderPass,
  GraphReport,
  GraphResource,
  GraphTexture,
  PassResources,
} from './types.js';

/** A copy that names every key. Users' objects are copied key by key, since they may have getters and other fields. */
type Whole<Descriptor> = Descriptor & Record<keyof Descriptor, unknown>;

/**
 * Turns passes that declare their reads and writes into commands of the immediate list. Keep one for as long as you
 * draw: it holds the transient resources and bind groups that one run leaves to the next.
 */
export class RenderGraph {
  private readonly pool = new Pool();
  private running = false;

  /** Lets `build` declare the passes, and records those that matter. It holds resource lifetimes throughout. */
  run(list: ImmediateList, build: (builder: GraphBuilder) => void): GraphReport {
    if (typeof list?.submit !== 'function')
      throw badGraph("a graph runs on the immediate list. Declare the command with needs: 'immediate'.");
    this.requireIdle();
    this.running = true;
    return device.hold(() => {
      try {
        const declarations = new Declarations();
        build(declarations);
        declarations.seal();
        return this.record(list, declarations.passes);
      } finally {
        this.running = false;
        this.pool.endRun();
      }
    });
  }

  /** Releases all that the graph keeps. It can still run again. */
  release(): void {
    this.requireIdle();
    this.pool.releaseAll();
  }

  private requireIdle(): void {
    if (this.running)
      throw badGraph(
        'the graph was used from inside its own run. Add passes to that run, or use a second graph.',
      );
  }

  private record(list: ImmediateList, passes: readonly PassNode[]): GraphReport {
    const live = cull(passes);
    const transients = new Set<ResourceNode>();
    const allocations = new Set<number>();
    for (const pass of live) {
      const { node, spent } = pass;
      for (const resource of node.writes) {
        if (resource.transient === null || resource.handle !== 0) continue;
        resource.handle = this.pool.take(resource.transient);
        transients.add(resource);
        allocations.add(resource.handle);
      }
      recordPass(list, pass, new Resolver(node, this.pool));
      for (const resource of spent) {
        this.pool.giveBack(resource.handle);
        resource.handle = 0;
      }
    }
    const recorded = new Set(live.map(({ node }) => node));
    return {
      recorded: [...recorded].map(({ pass }) => pass.label),
      culled: passes.filter((node) => !recorded.has(node)).map(({ pass }) => pass.label),
      transients: transients.size,
      allocations: allocations.size,
    };
  }
}

function recordPass(list: ImmediateList, { node, spent }: LivePass, resources: Resolver): void {
  if (node.pass.task !== undefined) {
    const { task, args } = node.pass as GraphRenderPass;
    list.launchPass(
      task as PassTask<'render', unknown>,
      args?.call(node.pass, resources) ?? {},
      launchDescriptor(node, resources, spent),
    );
  } else if (node.type === 'copy') node.pass.record?.(list, resources);
  else if (node.type === 'render') {
    const encoder = list.beginRenderPass(resolveAttachments(node.pass, resources, spent));
    node.pass.record?.(encoder, resources);
    encoder.end();
  } else if (node.pass.async) {
    const { pass } = node;
    const computeList = device.createComputeList({ label: pass.label });
    list.submit([computeList]);
    device.recordCompute(computeList, (compute) => recordCompute(compute, pass, resources));
  } else recordCompute(list, node.pass, resources);
}

function launchDescriptor(
  { type, pass }: PassNode,
  resources: Resolver,
  spent: ReadonlySet<unknown>,
): object {
  if (type === 'render') return resolveAttachments(pass, resources, spent);
  return type === 'compute' ? { label: pass.label, async: pass.async } : { label: pass.label };
}

function recordCompute(list: ComputeList, pass: GraphComputePass, resources: Resolver): void {
  const encoder = list.beginComputePass({ label: pass.label });
  pass.record?.(encoder, resources);
  encoder.end();
}

function resolveAttachments(
  pass: GraphRenderPass,
  resources: Resolver,
  spent: ReadonlySet<unknown>,
): RenderPassDescriptor {
  const depth = pass.depthStencilAttachment;
  return {
    label: pass.label,
    colorAttachments: pass.colorAttachments?.map(
      (color): Whole<ColorAttachment> => ({
        texture: resources.texture(color.texture),
        mipLevel: color.mipLevel,
        arrayLayer: color.arrayLayer,
        resolveTarget: color.resolveTarget && resources.texture(color.resolveTarget),
        loadOp: color.loadOp,
        storeOp: color.storeOp ?? (spent.has(color.texture) ? 'discard' : 'store'),
        clearValue: color.clearValue,
      }),
    ),
    depthStencilAttachment: depth && resolveDepth(depth, resources, spent.has(depth.texture)),
  };
}

function resolveDepth(
  depth: DepthStencilAttachment<GraphTexture>,
  resources: Resolver,
  isSpent: boolean,
): Whole<DepthStencilAttachment> {
  return {
    texture: resources.texture(depth.texture),
    mipLevel: depth.mipLevel,
    arrayLayer: depth.arrayLayer,
    depthLoadOp: depth.depthLoadOp,
    depthStoreOp: depth.depthStoreOp ?? (isSpent && !depth.depthReadOnly ? 'discard' : 'store'),
    depthClearValue: depth.depthClearValue,
    stencilClearValue: depth.stencilClearValue,
    depthReadOnly: depth.depthReadOnly,
  };
}

/** Gives a pass the handles of what it declared, and of nothing else: the rest may be culled, or share its memory. */
class Resolver implements PassResources {
  private readonly node: PassNode;
  private readonly pool: Pool;

  constructor(node: PassNode, pool: Pool) {
    this.node = node;
    this.pool = pool;
  }

  texture(texture: GraphTexture): TextureHandle {
    return this.handleOf(texture) as TextureHandle;
  }

  buffer(buffer: GraphBuffer): BufferHandle {
    return this.handleOf(buffer) as BufferHandle;
  }

  bindGroup(descriptor: Parameters<PassResources['bindGroup']>[0]): BindGroupHandle {
    checkKeys(descriptorKeys.bindGroup, descriptor, 'bind group', descriptor);
    const entries = descriptor.entries.map((entry): Whole<BindGroupEntry> => {
      checkKeys(descriptorKeys.bindGroupEntry, entry, 'an entry of bind group', descriptor);
      return {
        binding: entry.binding,
        buffer: typeof entry.buffer === 'object' ? this.buffer(entry.buffer) : entry.buffer,
        offset: entry.offset,
        size: entry.size,
        sampler: entry.sampler,
        texture: typeof entry.texture === 'object' ? this.texture(entry.texture) : entry.texture,
        baseMipLevel: entry.baseMipLevel,
        mipLevelCount: entry.mipLevelCount,
        baseArrayLayer: entry.baseArrayLayer,
        arrayLayerCount: entry.arrayLayerCount,
      };
    });
    const { label, ignoreHolds, layout } = descriptor;
    return this.pool.bindGroup({ label, ignoreHolds, layout, entries });
  }

  private handleOf(given: GraphResource): number {
    const { pass, reads, writes } = this.node;
    const resource = given as ResourceNode;
    if (reads.has(resource) || writes.has(resource)) return resource.handle;
    throw badGraph(
      `${nameOf(pass)} uses ${nameOf({ ...given })} without declaring it. Add it to the pass's reads or writes.`,
    );
  }
}
