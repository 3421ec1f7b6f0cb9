// Mouse, touch and keyboard control of the camera.
import type { Orbit } from '../../studio/orbit.js';

const PIXELS_FOR_A_NOTCH = 100;
/** Spreading two fingers to twice their distance brings the eye about twice as near. */
const NOTCHES_FOR_A_DOUBLING = 5.4;
const KEY_STEP = 0.03;
const ARROWS: Record<string, [right: number, down: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

interface CameraControls {
  /** Undefined while there is no scene. */
  orbit(): Orbit | undefined;
  resetCamera(): void;
}

export function bindCamera(element: HTMLElement, controls: CameraControls): void {
  const pointers = new Map<number, PointerEvent>();
  const between = (a: PointerEvent, b: PointerEvent) =>
    Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

  element.addEventListener('pointerdown', (event) => {
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  element.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  element.addEventListener('pointermove', (event) => {
    const before = pointers.get(event.pointerId);
    if (before === undefined) return;
    pointers.set(event.pointerId, event);
    const orbit = controls.orbit();
    const right = (event.clientX - before.clientX) / element.clientHeight;
    const down = (event.clientY - before.clientY) / element.clientHeight;
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other !== undefined) {
      orbit?.zoom(NOTCHES_FOR_A_DOUBLING * Math.log2(between(event, other) / between(before, other)));
      orbit?.pan(right / 2, down / 2);
    } else if (event.buttons === 1 && !event.shiftKey) orbit?.turn(right, down);
    else orbit?.pan(right, down);
  });
  element.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const isPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
      controls.orbit()?.zoom(isPixels ? -event.deltaY / PIXELS_FOR_A_NOTCH : -Math.sign(event.deltaY));
    },
    { passive: false },
  );
  element.addEventListener('contextmenu', (event) => event.preventDefault());
  element.addEventListener('dblclick', () => controls.resetCamera());
  element.addEventListener('keydown', (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (Object.hasOwn(ARROWS, key))
      controls.orbit()?.turn(ARROWS[key][0] * KEY_STEP, ARROWS[key][1] * KEY_STEP);
    else if (key === '+' || key === '-') controls.orbit()?.zoom(key === '+' ? 1 : -1);
    else if (key === 'r') controls.resetCamera();
    else return;
    event.preventDefault();
  });
}
