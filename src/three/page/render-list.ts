// Which of some objects the real renderer will draw, and in what order. The page needs that only for the objects whose
// callbacks it runs, and for all of them if the application has sort functions of its own.
import { Frustum, Matrix4, Vector4 } from 'three';
import { opaqueSort, type Sort, transparentSort } from '../draw-order.js';
import type { Reflected } from '../protocol.js';
import { isDrawable } from './links/object-properties.js';

/** As three.js gives it to a sort function. */
export interface RenderItem {
  id: number;
  object: Reflected;
  geometry: Reflected;
  material: Reflected;
  materialVariant: number;
  groupOrder: number;
  renderOrder: number;
  z: number;
  group: Reflected | null;
}

export interface Sorting {
  isWebGl: boolean;
  isOn: boolean;
  opaque: Sort | null;
  transparent: Sort | null;
}

const projection = new Matrix4();
const frustum = new Frustum();
const centre = new Vector4();

function groupOrderOf(object: Reflected, scene: Reflected, camera: Reflected): number {
  for (let at = object; at !== scene && at.parent !== null; at = at.parent)
    if (at.parent.isGroup && at.parent.layers.test(camera.layers)) return at.parent.renderOrder;
  return 0;
}

function isInView(object: Reflected, camera: Reflected): boolean {
  if (!object.frustumCulled || camera.isArrayCamera) return true;
  if (object.intersectsFrustum) return object.intersectsFrustum(frustum);
  return frustum[object.isSprite ? 'intersectsSprite' : 'intersectsObject'](object as never);
}

function depthOf(object: Reflected, camera: Reflected): number {
  const sphere = object.isSprite ? undefined : (object.boundingSphere ?? object.geometry.boundingSphere);
  const { x, y, z } = sphere?.center ?? { x: 0, y: 0, z: 0 };
  const depth = centre.set(x, y, z, 1).applyMatrix4(object.matrixWorld).applyMatrix4(projection).z;
  return camera.reversedDepth ? -depth : depth;
}

/** The material of each part of an object that is drawn, with its group. */
export function partsOf({ material, geometry }: Reflected): [material: Reflected, group: Reflected | null][] {
  const parts = Array.isArray(material)
    ? geometry.groups.map((group: Reflected) => [material[group.materialIndex], group])
    : [[material, null]];
  return parts.filter(([each]: Reflected[]) => each?.visible);
}

export function shownObjectsOf(scene: Reflected): Reflected[] {
  const objects: Reflected[] = [];
  scene.traverseVisible((object: Reflected) => {
    if (isDrawable(object)) objects.push(object);
  });
  return objects;
}

export function renderListOf(
  objects: Reflected[],
  scene: Reflected,
  camera: Reflected,
  sorting: Sorting,
): RenderItem[] {
  projection.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  frustum.setFromProjectionMatrix(projection, camera.coordinateSystem, camera.reversedDepth);
  const [opaque, transmissive, transparent]: RenderItem[][] = [[], [], []];
  for (const object of objects) {
    if (!object.layers.test(camera.layers) || !isInView(object, camera)) continue;
    const { id, geometry, renderOrder } = object;
    const materialVariant = (object.isInstancedMesh ? 2 : 0) + (object.isSkinnedMesh ? 1 : 0);
    const groupOrder = groupOrderOf(object, scene, camera);
    const z = depthOf(object, camera);
    for (const [material, group] of partsOf(object)) {
      const list =
        material.transmission > 0 ? transmissive : material.transparent === true ? transparent : opaque;
      list.push({ id, object, geometry, material, materialVariant, groupOrder, renderOrder, z, group });
    }
  }
  if (sorting.isOn) {
    opaque.sort(sorting.opaque ?? opaqueSort(sorting.isWebGl));
    for (const list of [transmissive, transparent]) list.sort(sorting.transparent ?? transparentSort);
  }
  return [...opaque, ...transmissive, ...transparent];
}
