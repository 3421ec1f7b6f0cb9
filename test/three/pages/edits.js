// A seeded series of edits that fits any scene.
import * as T from 'three';
import { box, put } from './apps.js';

export function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function isWithin(object, ancestor) {
  return object !== null && (object === ancestor || isWithin(object.parent, ancestor));
}

/** Returns a function that makes some more edits. `reach` is about the size of the scene. */
export function editor(scene, seed, reach = 1) {
  const random = randomFrom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const offset = () => (random() - 0.5) * reach;
  const removed = [];
  const materialOf = (object) => pick([object.material ?? []].flat());
  // Each of these needs an object that stays in its place, or changes every shader of the scene.
  const isLoose = (object) =>
    object.material && !object.isSkinnedMesh && !object.children.length && !object.parent.isLOD;

  const edits = [
    (object) => object.position.add({ x: offset(), y: offset(), z: offset() }),
    (object) => object.rotateZ(random()),
    (object) => object.scale.multiplyScalar(0.8 + random() * 0.5),
    (object) => object.material && Object.assign(object, { visible: random() < 0.6 }),
    (object) => object.material && object.layers.toggle(random() < 0.3 ? 0 : 1),
    (object) => (object.renderOrder = Math.floor(random() * 3)),
    (object) => (object.matrixAutoUpdate &&= random() < 0.7),
    (object) =>
      put(
        object,
        box(new T.Color(random(), random(), random())),
        offset(),
        offset(),
        offset(),
      ).scale.setScalar(reach / 3),
    (object) => isLoose(object) && removed.push(object.removeFromParent()),
    (object) => removed.length > 0 && object.add(removed.pop()),
    (object, other) => isLoose(object) && !isWithin(other, object) && other.add(object),
    (object) => object.children.reverse(),
    (object) => (object.color ?? materialOf(object)?.color)?.setRGB(random(), random(), random()),
    (object) => object.material && materialOf(object).setValues({ opacity: random() }),
    (object) => materialOf(object)?.map?.offset.set(random(), random()),
    (object) => materialOf(object)?.map?.dispose(),
    (object) => materialOf(object)?.dispose(),
    (object) => object.isSprite || object.geometry?.dispose(),
    (object) => object.morphTargetInfluences?.fill(random()),
    (object) => {
      const position = object.isSprite ? undefined : object.geometry?.attributes.position;
      position?.setX(0, position.getX(0) * 0.7);
      if (position) position.needsUpdate = true;
    },
  ];

  return (count) => {
    for (let i = 0; i < count; i++) {
      const objects = [];
      scene.traverse((object) => object === scene || object.isCamera || objects.push(object));
      if (objects.length === 0) put(scene, box());
      else pick(edits)(pick(objects), pick(objects));
    }
  };
}
