import type { Model } from '../../model/index.js';
import type { ModelInfo } from './api.js';

export function countDrawn({
  nodes,
  meshes,
}: Pick<Model, 'nodes' | 'meshes'>): Pick<ModelInfo, 'triangles' | 'lines' | 'points' | 'vertices'> {
  const counts = { triangles: 0, lines: 0, points: 0, vertices: 0 };
  for (const { mesh, instances } of nodes) {
    if (mesh === undefined) continue;
    const copies = instances ? instances.length / 16 : 1;
    for (const { topology, indices, vertexCount } of meshes[mesh].primitives) {
      if (topology === 'triangle-list') counts.triangles += (copies * indices.length) / 3;
      else if (topology === 'line-list') counts.lines += (copies * indices.length) / 2;
      else counts.points += copies * indices.length;
      counts.vertices += copies * vertexCount;
    }
  }
  return counts;
}
