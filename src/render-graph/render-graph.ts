// One run of a graph: the builder collects the passes, `cull` drops those that nothing needs, and each of the rest is
// given its transients from the pool and recorded. Barriers are the RHI's job.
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
import { Builder, badGraph, checkKeys, nameOf, type PassNode, type ResourceNode } from './builder.js';
import { cull, type LivePass } from './cull.js';
import { ResourcePool } from './resource-pool.js';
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

/**
 * Makes the compiler check that a copy names every key. Users' objects are not spread, because they may have getters
 * and fields of their own.
 */
type EveryKey<Descriptor> = Descriptor & Record<keyof Descriptor, unknown>;

/**
 * Turns passes that declare their reads and writes into commands of the immediate list. It culls the passes that
 * nothing needs, and shares transient resources between the rest. Keep one for as long as you draw, because it keeps
 * its transients and bind groups from one run to the next.
 *
 * @example
 * const graph = defineRenderState('graph', () => new RenderGraph());
 *
 * const clear = defineCommand({
 *   name: 'Clear',
 *   args: { target: t.texture },
 *   needs: 'immediate',
 *   run({ target }, immediate) {
 *     graph.get().run(immediate, (builder) => {
 *       const texture = builder.importTexture(target);
 *       builder.addRenderPass({ label: 'Clear', colorAttachments: [{ texture, clearValue: [0, 0, 1, 1] }] });
 *     });
 *   },
 * });
 */
export class RenderGraph {
  private readonly pool = new ResourcePool();
  private running = false;

  /**
   * Calls `build` to declare the passes, and then records those that are not culled. The run has a lifetime hold, so a
   * handle that is released during it works until it ends.
   */
  run(immediate: ImmediateList, build: (builder: GraphBuilder) => void): GraphReport {
    if (typeof immediate?.submit !== 'function')
      throw badGraph("a graph runs on the immediate list. Declare the command with needs: 'immediate'.");
    this.requireIdle();
    this.running = true;
    return device.hold(() => {
      try {
        const builder = new Builder();
        build(builder);
        builder.seal();
        return this.record(immediate, builder.passes);
      } finally {
        this.running = false;
        this.pool.endRun();
      }
    });
  }

  /** Releases the transients and bind groups that the graph keeps. It can still run again. */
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

  private record(immediate: ImmediateList, passes: readonly PassNode[]): GraphReport {
    const live = cull(passes);
    const transients = new Set<ResourceNode>();
    const allocations = new Set<number>();
    for (const pass of live) {
      const { node, lastUses } = pass;
      for (const resource of node.writes) {
        if (resource.transient === null || resource.handle !== 0) continue;
        resource.handle = this.pool.take(resource.transient);
        transients.add(resource);
        allocations.add(resource.handle);
      }
      try {
        recordPass(immediate, pass, new Resolver(node, this.pool));
      } catch (error) {
        if (node.type === 'copy' || !node.pass.optional) throw error;
        immediate.discardPass(error);
      }
      for (const resource of lastUses) {
        this.pool.giveBack(resource.handle);
        resource.handle = 0;
      }
    }
    const recorded: string[] = [];
    const culled: string[] = [];
    for (const node of passes)
      (live[recorded.length]?.node === node ? recorded : culled).push(node.pass.label);
    return { recorded, culled, transients: transients.size, allocations: allocations.size };
  }
}

function recordPass(immediate: ImmediateList, { node, lastUses }: LivePass, resources: Resolver): void {
  if (node.pass.task !== undefined) {
    const { task, args } = node.pass as GraphRenderPass;
    immediate.launchPass(
      task as PassTask<'render', unknown>,
      args?.call(node.pass, resources) ?? {},
      launchDescriptor(node, resources, lastUses),
    );
  } else if (node.type === 'copy') node.pass.record?.(immediate, resources);
  else if (node.type === 'render') {
    const encoder = immediate.beginRenderPass(resolveAttachments(node.pass, resources, lastUses));
    node.pass.record?.(encoder, resources);
    encoder.end();
  } else if (node.pass.async) {
    const { pass } = node;
    const computeList = device.createComputeList({ label: pass.label });
    immediate.submit([computeList]);
    device.recordCompute(computeList, (compute) => recordCompute(compute, pass, resources));
  } else recordCompute(immediate, node.pass, resources);
}

function launchDescriptor(
  { type, pass }: PassNode,
  resources: Resolver,
  lastUses: ReadonlySet<unknown>,
): object {
  if (type === 'render') return resolveAttachments(pass, resources, lastUses);
  return type === 'compute'
    ? { label: pass.label, async: pass.async, optional: pass.optional }
    : { label: pass.label };
}

function recordCompute(rhiList: ComputeList, pass: GraphComputePass, resources: Resolver): void {
  const encoder = rhiList.beginComputePass({ label: pass.label, optional: pass.optional });
  pass.record?.(encoder, resources);
  encoder.end();
}

function resolveAttachments(
  pass: GraphRenderPass,
  resources: Resolver,
  lastUses: ReadonlySet<unknown>,
): RenderPassDescriptor {
  const depth = pass.depthStencilAttachment;
  return {
    label: pass.label,
    optional: pass.optional,
    colorAttachments: pass.colorAttachments?.map(
      (color): EveryKey<ColorAttachment> | null =>
        color && {
          texture: resources.texture(color.texture),
          mipLevel: color.mipLevel,
          arrayLayer: color.arrayLayer,
          depthSlice: color.depthSlice,
          format: color.format,
          resolveMipLevel: color.resolveMipLevel,
          resolveArrayLayer: color.resolveArrayLayer,
          resolveTarget: color.resolveTarget && resources.texture(color.resolveTarget),
          loadOp: color.loadOp,
          storeOp: color.storeOp ?? (lastUses.has(color.texture) ? 'discard' : 'store'),
          clearValue: color.clearValue,
        },
    ),
    depthStencilAttachment: depth && resolveDepth(depth, resources, lastUses.has(depth.texture)),
    occlusionQuerySet: pass.occlusionQuerySet,
  };
}

function resolveDepth(
  depth: DepthStencilAttachment<GraphTexture>,
  resources: Resolver,
  isLastUse: boolean,
): EveryKey<DepthStencilAttachment> {
  return {
    texture: resources.texture(depth.texture),
    mipLevel: depth.mipLevel,
    arrayLayer: depth.arrayLayer,
    depthLoadOp: depth.depthLoadOp,
    depthStoreOp: depth.depthStoreOp ?? (isLastUse && !depth.depthReadOnly ? 'discard' : 'store'),
    depthClearValue: depth.depthClearValue,
    depthReadOnly: depth.depthReadOnly,
    stencilLoadOp: depth.stencilLoadOp,
    stencilStoreOp: depth.stencilStoreOp,
    stencilClearValue: depth.stencilClearValue,
    stencilReadOnly: depth.stencilReadOnly,
  };
}

/**
 * Gives a pass the handles of the resources that it declared. Any other may have been culled, or share memory with one
 * of its own.
 */
class Resolver implements PassResources {
  private readonly node: PassNode;
  private readonly pool: ResourcePool;

  constructor(node: PassNode, pool: ResourcePool) {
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
    const entries = descriptor.entries.map((entry): EveryKey<BindGroupEntry> => {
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
        format: entry.format,
        aspect: entry.aspect,
        dimension: entry.dimension,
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
