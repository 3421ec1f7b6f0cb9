import type { PassNode, ResourceNode } from './declarations.js';

export interface LivePass {
  readonly node: PassNode;
  /** The transients that it uses whose contents no later pass needs. */
  readonly spent: ReadonlySet<ResourceNode>;
}

/** Goes backwards from the passes with effects outside the graph, and keeps those whose writes they need. */
export function cull(passes: readonly PassNode[]): LivePass[] {
  const needed = new Set<ResourceNode>();
  const live: LivePass[] = [];
  for (const node of passes.toReversed()) {
    const { pass, reads, writes, replaces } = node;
    if (
      !pass.sideEffect &&
      ![...writes].some((resource) => resource.transient === null || needed.has(resource))
    )
      continue;
    const used = [...reads, ...writes];
    live.push({
      node,
      spent: new Set(used.filter((resource) => resource.transient !== null && !needed.has(resource))),
    });
    for (const resource of used) needed.add(resource);
    for (const resource of replaces) if (!reads.has(resource)) needed.delete(resource);
  }
  return live.reverse();
}
