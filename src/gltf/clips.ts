import type { ClipChannel, ModelClip, ModelNode } from '../model/index.js';
import type { Accessors } from './accessors.js';
import { damaged, describe, follow } from './faults.js';
import type { Hierarchy } from './hierarchy.js';
import type { Gltf } from './schema.js';

const INTERPOLATIONS = { STEP: 'step', LINEAR: 'linear', CUBICSPLINE: 'cubic' } as const;
const VALUE_TYPES = { translation: 'VEC3', rotation: 'VEC4', scale: 'VEC3', weights: 'SCALAR' } as const;

function isPath(path: string): path is ClipChannel['path'] {
  return Object.hasOwn(VALUE_TYPES, path);
}

export function readClips(
  gltf: Gltf,
  { modelIndices }: Hierarchy,
  nodes: ModelNode[],
  accessors: Accessors,
): ModelClip[] {
  const knownToAscend = new Set<Float32Array>();

  return gltf.animations.map((animation, index) => {
    const channels: ClipChannel[] = [];
    let duration = 0;
    animation.channels.forEach(({ sampler, target: { node: source, path } }, channel) => {
      // Other targets belong to extensions, which have had their warning.
      if (source === undefined || !isPath(path)) return;
      const owner = `channel ${channel} of ${describe('animation', index, animation)}`;
      follow(gltf.nodes, source, 'node', owner);
      const { input, output, interpolation } = follow(animation.samplers, sampler, 'sampler', owner);

      const times = accessors.floats(input, 'SCALAR', `the time list of ${owner}`);
      if (!knownToAscend.has(times) && times.some((time, key) => time < times[key - 1])) {
        throw damaged(`the times of ${owner} go backwards`);
      }
      knownToAscend.add(times);
      duration = Math.max(duration, times.at(-1) ?? 0);

      const node = modelIndices[source];
      const width = path === 'weights' ? nodes[node].weights?.length : path === 'rotation' ? 4 : 3;
      if (width === undefined || times.length === 0) return;
      const values = accessors.floats(output, VALUE_TYPES[path], `the value list of ${owner}`);
      const needed = times.length * width * (interpolation === 'CUBICSPLINE' ? 3 : 1);
      if (values.length !== needed) {
        throw damaged(
          `${owner} needs ${needed} numbers for its ${times.length} keys, and has ${values.length}`,
        );
      }
      channels.push({ node, path, interpolation: INTERPOLATIONS[interpolation], times, values });
    });
    return { name: animation.name, duration, channels };
  });
}
