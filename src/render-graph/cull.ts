import type { PassNode, ResourceNode } from './builder.js';

export interface LivePass {
  readonly node: PassNode;
  /** The transients that it uses and whose contents no later pass needs. They go back to the pool after it. */
  readonly lastUses: ReadonlySet<ResourceNode>;
}

/**
 * Keeps the passes that have an effect outside the graph, and those whose writes a kept pass needs. It walks
 * backwards.
 */
export function cull(passes: readonly PassNode[]): LivePass[] {
  const needed = new Set<ResourceNode>();
  const live: LivePass[] = [];
  for (let index = passes.length - 1; index >= 0; index--) {
    const node = passes[index];
    const { pass, reads, writes, overwrites } = node;
    let isLive =
      Boolean(pass.sideEffect) || (node.type === 'render' && node.pass.occlusionQuerySet !== undefined);
    for (const resource of writes) isLive ||= resource.transient === null || needed.has(resource);
    if (!isLive) continue;
    const lastUses = new Set<ResourceNode>();
    const use = (resource: ResourceNode): void => {
      if (resource.transient !== null && !needed.has(resource)) lastUses.add(resource);
      needed.add(resource);
    };
    reads.forEach(use);
    writes.forEach(use);
    live.push({ node, lastUses });
    for (const resource of overwrites) if (!reads.has(resource)) needed.delete(resource);
  }
  return live.reverse();
}
