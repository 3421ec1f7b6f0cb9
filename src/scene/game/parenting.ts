// The call `setParent`, for one instance or many. It checks them all before it changes any.
import { mat3d, quatd, vec3d } from 'wgpu-matrix';
import { quote, RenderpipeError } from '../../core.js';
import { NO_PARENT } from '../../model/index.js';
import { AFFINE, isMirrored } from '../affine.js';
import type { ParentOptions } from '../instance-api.js';
import { MAX_INSTANCES } from '../limits.js';
import { refuse } from './checks.js';
import type { Hierarchy, Member } from './hierarchy.js';
import type { AddedModel } from './scene-model.js';

export interface Adoption {
  readonly child: Member<AddedModel>;
  readonly parent: Member<AddedModel> | undefined;
}

const keyOf = ({ model, slot }: Member): number => (model as AddedModel).id * MAX_INSTANCES + slot;

/** Several adoptions can close a cycle that none closes alone, so it follows the parents as they would all be. */
function checkCycles(hierarchy: Hierarchy, adoptions: readonly Adoption[]): void {
  const proposed = new Map(adoptions.map(({ child, parent }) => [keyOf(child), parent]));
  const newParents = new Set(adoptions.map(({ parent }) => parent && keyOf(parent)));
  /** For each instance that has been passed, the walk that did. */
  const walks = new Map<number, number>();
  adoptions.forEach(({ child }, walk) => {
    if (!newParents.has(keyOf(child)) && !hierarchy.find(child.model.store, child.slot)?.sockets.size) return;
    for (let member: Member | undefined = child; member; ) {
      const key = keyOf(member);
      if (walks.get(key) === walk) {
        throw new RenderpipeError(
          'RP_BAD_ARGUMENT',
          `that parent would make an instance of ${quote(child.model.name)} its own ancestor. ` +
            'Detach the parent first, with `setParent(null)`.',
        );
      }
      if (walks.has(key)) return;
      walks.set(key, walk);
      member = proposed.has(key)
        ? proposed.get(key)
        : hierarchy.find(member.model.store, member.slot)?.parent?.owner;
    }
  });
}

function worldTransformOf({ model, slot }: Member<AddedModel>, node: number): Float64Array {
  const world = new Float64Array(AFFINE);
  model.pose(slot).placeNode(node, world);
  return world;
}

const columnOf = (affine: Float64Array, column: number): Float64Array =>
  Float64Array.of(affine[column], affine[4 + column], affine[8 + column]);

const matrixOf = (columns: Float64Array[]): Float64Array =>
  mat3d.create(...columns.flatMap((column) => [...column]));

/** The place under its new parent that leaves a child where it is, but for shear. A flat child keeps its rotation. */
function placeUnder({ child, parent }: Adoption, node: number) {
  const world = worldTransformOf(child, NO_PARENT);
  let position = columnOf(world, 3);
  let axes = [0, 1, 2].map((column) => columnOf(world, column));
  let mirrors = isMirrored(world, 0);
  if (parent) {
    const above = worldTransformOf(parent, node);
    const inverse = mat3d.inverse(matrixOf([0, 1, 2].map((column) => columnOf(above, column))));
    position = vec3d.transformMat3(vec3d.subtract(position, columnOf(above, 3)), inverse);
    axes = axes.map((axis) => vec3d.transformMat3(axis, inverse));
    mirrors = mirrors !== isMirrored(above, 0);
    if (!position.every(Number.isFinite))
      refuse('keepWorld', true, 'a parent whose scale is not 0 on any axis');
  }
  const scale = axes.map((axis, index) => (mirrors && index === 0 ? -1 : 1) * vec3d.length(axis));
  if (scale.includes(0)) return { position, scale, rotation: undefined };
  const rotation = quatd.fromMat(matrixOf(axes.map((axis, index) => vec3d.divScalar(axis, scale[index]))));
  return { position, scale, rotation };
}

/** `parentModel` is that of all the parents, or undefined when they are to have none. */
export function adopt(
  hierarchy: Hierarchy,
  adoptions: readonly Adoption[],
  parentModel: AddedModel | undefined,
  { node, keepWorld }: ParentOptions,
): void {
  if (node !== undefined && !parentModel) refuse('node', node, 'it only with a parent');
  const index = node === undefined || !parentModel ? NO_PARENT : parentModel.findNode(node);
  checkCycles(hierarchy, adoptions);
  const places = keepWorld ? adoptions.map((adoption) => placeUnder(adoption, index)) : [];
  // All leave first, so that no cycle exists on the way either.
  if (adoptions.length > 1)
    for (const { child } of adoptions) hierarchy.setParent(child, undefined, NO_PARENT);
  for (const { child, parent } of adoptions) hierarchy.setParent(child, parent, index);
  places.forEach(({ position, rotation, scale }, i) => {
    const { model, slot } = adoptions[i].child;
    model.store.setPositions(slot, 1, position, 0);
    model.store.setVectors(slot, 1, 'scale', scale, 0);
    if (rotation) model.store.setRotations(slot, 1, rotation, 0);
  });
}
