// Each time a mixer sets a bone's quaternion, three.js converts it to Euler angles, which hardly any application reads.
// That is about half of the mixer's time (benchmark: three-foxes). Here the angles are computed when they are next used.
import { Object3D } from 'three';
import type { Reflected } from '../../protocol.js';

const ANGLES = Symbol('renderpipe angles');
type LazyEuler = Reflected & { [ANGLES]: { values: Reflected; update(): void } };

const accessors = ['_x', '_y', '_z', '_order'].map((key): [string, PropertyDescriptor] => [
  key,
  {
    get(this: LazyEuler): unknown {
      this[ANGLES].update();
      return this[ANGLES].values[key];
    },
    set(this: LazyEuler, value: unknown): void {
      this[ANGLES].update();
      this[ANGLES].values[key] = value;
    },
  },
]);

/** A library may have put a listener of its own in that place, which must hear of each change at once. */
const CONVERSION = String((new Object3D().quaternion as Reflected)._onChangeCallback);

export function computeAnglesOnUse({ rotation, quaternion }: Reflected): void {
  const convert = quaternion._onChangeCallback;
  if (ANGLES in rotation || String(convert) !== CONVERSION) return;
  let isStale = false;
  const update = (): void => {
    if (!isStale) return;
    isStale = false;
    convert();
  };
  Object.defineProperty(rotation, ANGLES, { value: { values: { ...rotation }, update }, configurable: true });
  Object.defineProperties(rotation, Object.fromEntries(accessors));
  quaternion._onChange(() => {
    isStale = true;
  });
}
