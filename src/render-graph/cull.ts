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
  for (const node of passes.toReversed()) {
    const { pass, reads, writes, overwrites } = node;
    if (
      !pass.sideEffect &&
      ![...writes].some((resource) => resource.transient === null || needed.has(resource))
    )
      continue;
    const used = [...reads, ...writes];
    live.push({
      node,
      lastUses: new Set(used.filter((resource) => resource.transient !== null && !needed.has(resource))),
    });
    for (const resource of used) needed.add(resource);
    for (const resource of overwrites) if (!reads.has(resource)) needed.delete(resource);
  }
  return live.reverse();
}
