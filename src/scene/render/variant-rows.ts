// Divides the rows of a primitive that variants change among the meshes that draw it.
import type { ModelProxy, PageProxy, ProxyMesh } from './proxies.js';

/** For each page that has any: the first entry and the count of each run of neighbours, one run after another. */
export type PageEntries = Map<PageProxy, number[]>;

/** The entries that each mesh draws. `choices` has the mesh for each variant's number. */
export function entriesByMesh(
  { pages, variants }: ModelProxy,
  choices: readonly ProxyMesh[],
): Map<ProxyMesh, PageEntries> {
  const byMesh = new Map<ProxyMesh, PageEntries>();
  const meshAt = (slot: number): ProxyMesh => choices[variants.words[slot] ?? 0];
  for (const page of pages) {
    for (let first = 0, end = 1; first < page.capacity; first = end++) {
      const mesh = meshAt(page.slot + first);
      while (end < page.capacity && meshAt(page.slot + end) === mesh) end++;
      const entries: PageEntries = byMesh.get(mesh) ?? new Map();
      const runs = entries.get(page) ?? [];
      runs.push(first, end - first);
      byMesh.set(mesh, entries.set(page, runs));
    }
  }
  return byMesh;
}
