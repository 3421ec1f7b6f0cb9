// Three.js's default sorts. It breaks ties by ids, which count creations. The mirror creates in another order than the
// page did, so counterparts are sorted by the page's ids.
import type { Reflected } from './protocol.js';

export type Sort = (a: Reflected, b: Reflected) => number;

const idOf = (objectOrMaterial: Reflected): number => objectOrMaterial.pageId ?? objectOrMaterial.id;
const byOrder: Sort = (a, b) => a.groupOrder - b.groupOrder || a.renderOrder - b.renderOrder;
const byObject: Sort = (a, b) => idOf(a.object) - idOf(b.object);
const byMaterial: Sort = (a, b) =>
  idOf(a.material) - idOf(b.material) || a.materialVariant - b.materialVariant;

const opaqueInWebGl: Sort = (a, b) => byOrder(a, b) || byMaterial(a, b) || a.z - b.z || byObject(a, b);
const opaqueInWebGpu: Sort = (a, b) => byOrder(a, b) || a.z - b.z || byObject(a, b);

export const opaqueSort = (isWebGl: boolean): Sort => (isWebGl ? opaqueInWebGl : opaqueInWebGpu);
export const transparentSort: Sort = (a, b) => byOrder(a, b) || b.z - a.z || byObject(a, b);

/** The index of a render item's group, or -1. */
export const groupIndexOf = (geometry: Reflected, group: unknown): number =>
  group ? geometry.groups.indexOf(group) : -1;
