// Three.js breaks ties in its draw order by ids, which count creations. The mirror creates in another order than
// the page did, so it sorts by the page's ids.
import type { Reflected } from '../protocol.js';

const idOf = (objectOrMaterial: Reflected): number => objectOrMaterial.pageId ?? objectOrMaterial.id;
const byOrder = (a: Reflected, b: Reflected): number =>
  a.groupOrder - b.groupOrder || a.renderOrder - b.renderOrder;
const byObject = (a: Reflected, b: Reflected): number => idOf(a.object) - idOf(b.object);
const byMaterial = (a: Reflected, b: Reflected): number =>
  idOf(a.material) - idOf(b.material) || a.materialVariant - b.materialVariant;

/** Installs three.js's default sorts, with the page's ids. A hook may replace them later. */
export function keepPageOrder(renderer: Reflected): void {
  renderer.setOpaqueSort(
    renderer.isWebGLRenderer
      ? (a: Reflected, b: Reflected) => byOrder(a, b) || byMaterial(a, b) || a.z - b.z || byObject(a, b)
      : (a: Reflected, b: Reflected) => byOrder(a, b) || a.z - b.z || byObject(a, b),
  );
  renderer.setTransparentSort((a: Reflected, b: Reflected) => byOrder(a, b) || b.z - a.z || byObject(a, b));
}
