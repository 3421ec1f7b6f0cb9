// The members of materials, lights, cameras and nodes that a clip's property channels can drive.
import { type Model, memoize, type PropertyChannel } from '../../model/index.js';
import type { DefinedMaterial } from '../materials/define.js';
import { WORDS } from '../materials/parameters.js';
import { MAPS, standardMaterial } from '../materials/standard.js';

export type Target = PropertyChannel['target'];

/** These tables have the floats of each member. */
export const UV_PARTS = { offset: 2, rotation: 1, scale: 2 } as const;
export const LIGHT_MEMBERS = {
  color: 3,
  intensity: 1,
  range: 1,
  innerConeAngle: 1,
  outerConeAngle: 1,
} as const;

function materialMembers(): Record<string, number> {
  const members: Record<string, number> = { alphaCutoff: 1 };
  for (const { name, type } of (standardMaterial as unknown as DefinedMaterial).fields.values())
    if (type === 'f32' || type.startsWith('vec')) members[name] = WORDS[type];
  for (const map of MAPS)
    for (const [part, width] of Object.entries(UV_PARTS)) members[`${map}.${part}`] = width;
  return members;
}

const MEMBERS: Record<Target, Readonly<Record<string, number>>> = {
  materials: materialMembers(),
  lights: LIGHT_MEMBERS,
  cameras: { fov: 1, halfHeight: 1, near: 1, far: 1 },
  nodes: { visible: 1 },
};

/** The floats of the member that a channel drives, or undefined if it names none. */
export function widthOf({ target, property }: PropertyChannel): number | undefined {
  return Object.hasOwn(MEMBERS, target) && Object.hasOwn(MEMBERS[target], property)
    ? MEMBERS[target][property]
    : undefined;
}

/** For each part of that kind that any clip animates, by its index: the members that they drive. */
export function animatedMembers({ clips }: Model, kind: Target): Map<number, Set<string>> {
  const animated = new Map<number, Set<string>>();
  for (const { properties = [] } of clips) {
    for (const { target, index, property } of properties)
      if (target === kind) animated.set(index, (animated.get(index) ?? new Set<string>()).add(property));
  }
  return animated;
}

/** For each part of that kind, by its index: the nodes that show or carry it. */
export function nodesUsing({ nodes, meshes }: Model, kind: Target): Map<number, number[]> {
  const users = new Map<number, number[]>();
  const materialsOf = memoize((mesh: number) => [
    ...new Set(
      meshes[mesh].primitives.flatMap(({ material, variantMaterials = [] }) => [
        material,
        ...variantMaterials,
      ]),
    ),
  ]);
  nodes.forEach(({ mesh, light, camera }, node) => {
    const materials = kind === 'materials' && mesh !== undefined ? materialsOf(mesh) : [];
    for (const index of { materials, lights: [light], cameras: [camera], nodes: [node] }[kind]) {
      if (index === undefined) continue;
      if (!users.has(index)) users.set(index, []);
      users.get(index)?.push(node);
    }
  });
  return users;
}
