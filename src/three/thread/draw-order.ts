// Three.js breaks ties in its draw order by ids, which count creations. The mirror creates in another order than
// the page did, so it sorts by the page's ids.
import type { Reflected } from '../protocol.js';

const idOf = (thing: Reflected): number => thing.pageId ?? thing.id;
const byOrder = (a: Reflected, b: Reflected): number =>
  a.groupOrder - b.groupOrder || a.renderOrder - b.renderOrder;
const byObject = (a: Reflected, b: Reflected): number => idOf(a.object) - idOf(b.object);
const byMaterial = (a: Reflected, b: Reflected): number =>
  idOf(a.material) - idOf(b.material) || a.materialVariant - b.materialVariant;

/** A sort that the worker file's hooks set later takes over. */
export function keepPageOrder(renderer: Reflected): void {
  renderer.setOpaqueSort(
    renderer.isWebGLRenderer
      ? (a: Reflected, b: Reflected) => byOrder(a, b) || byMaterial(a, b) || a.z - b.z || byObject(a, b)
      : (a: Reflected, b: Reflected) => byOrder(a, b) || a.z - b.z || byObject(a, b),
  );
  renderer.setTransparentSort((a: Reflected, b: Reflected) => byOrder(a, b) || b.z - a.z || byObject(a, b));
}
