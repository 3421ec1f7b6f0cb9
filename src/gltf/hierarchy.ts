import { NO_PARENT } from '../model/index.js';
import { damaged, describe, follow } from './faults.js';
import { checkLimit, LIMITS } from './limits.js';
import type { Gltf } from './schema.js';
import { mirrors } from './transforms.js';

/** The file's nodes as a checked forest. Indices are the file's, except where noted. */
export interface Hierarchy {
  /**
   * The nodes depth first, which is how other viewers draw surfaces that tie in depth. The model's nodes are in this
   * order.
   */
  readonly order: readonly number[];
  /** The inverse of `order`: each node's index in the model. */
  readonly modelIndices: Uint32Array;
  readonly parents: Int32Array;
  /** 1 for the nodes of the default scene. The others are kept, because they may be joints. */
  readonly shown: Uint8Array;
  /** 1 for the nodes that are mirrored at rest, their ancestors counted. */
  readonly mirrored: Uint8Array;
}

export function readHierarchy(gltf: Gltf): Hierarchy {
  const { nodes } = gltf;
  const name = (index: number) => describe('node', index, nodes[index]);
  const parents = new Int32Array(nodes.length).fill(NO_PARENT);
  let adopted: [child: number, secondParent: number] | undefined;
  nodes.forEach(({ children }, index) => {
    for (const child of children) {
      follow(nodes, child, 'node', name(index));
      if (parents[child] === NO_PARENT) parents[child] = index;
      else adopted ??= [child, index];
    }
  });
  if (adopted) {
    const [child, second] = adopted;
    // A cycle that is entered from outside first shows as a second parent.
    if (isOwnAncestor(gltf, child)) throw cycleThrough(name(child));
    throw damaged(`${name(child)} has two parents, ${name(parents[child])} and ${name(second)}`);
  }

  const roots = [...nodes.keys()].filter((index) => parents[index] === NO_PARENT);
  const listed = sceneRoots(gltf) ?? roots;
  const shown = new Uint8Array(nodes.length);
  for (const root of listed) shown[root] = 1;
  const depths = new Uint32Array(nodes.length);
  const modelIndices = new Uint32Array(nodes.length);
  const mirrored = new Uint8Array(nodes.length);
  const order: number[] = [];
  const pending = [
    ...new Set([...listed.filter((index) => parents[index] === NO_PARENT), ...roots]),
  ].reverse();
  for (let index = pending.pop(); index !== undefined; index = pending.pop()) {
    modelIndices[index] = order.push(index) - 1;
    mirrored[index] ^= Number(mirrors(nodes[index]));
    depths[index] = parents[index] === NO_PARENT ? 1 : depths[parents[index]] + 1;
    for (const child of nodes[index].children.toReversed()) {
      pending.push(child);
      mirrored[child] = mirrored[index];
      shown[child] |= shown[index];
    }
  }

  if (order.length < nodes.length) {
    // Going up from a node that no root reaches must end in the cycle.
    let looped = depths.indexOf(0);
    for (let step = 0; step < nodes.length; step++) looped = parents[looped];
    throw cycleThrough(name(looped));
  }
  checkLimit(
    'the depth of the node tree',
    depths.reduce((a, b) => Math.max(a, b), 0),
    LIMITS.nodeDepth,
  );
  return { order, modelIndices, parents, shown, mirrored };
}

function cycleThrough(node: string): Error {
  return damaged(`the nodes form a cycle: ${node} is its own ancestor`);
}

function isOwnAncestor({ nodes }: Gltf, start: number): boolean {
  const reached = new Set(nodes[start].children);
  for (const index of reached) for (const child of nodes[index].children) reached.add(child);
  return reached.has(start);
}

/** The default scene's nodes, else the first scene's, else nothing. */
function sceneRoots({ scene, scenes, nodes }: Gltf): number[] | undefined {
  if (scenes.length === 0) return undefined;
  const index = scene ?? 0;
  const chosen = follow(scenes, index, 'scene', 'the file');
  for (const root of chosen.nodes) follow(nodes, root, 'node', describe('scene', index, chosen));
  return chosen.nodes;
}
