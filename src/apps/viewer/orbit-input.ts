// Mouse, touch and keyboard control of the camera.
import type { ScenePlayer } from '../setup/player.js';
import { element } from './dom.js';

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
/** Both characters of each key, so that it works with or without Shift. */
const ZOOMS: Record<string, number | undefined> = { '+': 1, '=': 1, '-': -1, _: -1 };

/** `player` gives undefined while there is no scene. */
export function bindCamera(player: () => ScenePlayer | undefined): void {
  const picture = element('picture');
  const pointers = new Map<number, PointerEvent>();
  const between = (a: PointerEvent, b: PointerEvent) =>
    Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

  picture.addEventListener('pointerdown', (event) => {
    picture.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  picture.addEventListener('lostpointercapture', (event) => pointers.delete(event.pointerId));
  picture.addEventListener('pointermove', (event) => {
    const before = pointers.get(event.pointerId);
    // A click that does not move leaves the camera to the scene.
    if (before === undefined || (event.clientX === before.clientX && event.clientY === before.clientY))
      return;
    pointers.set(event.pointerId, event);
    const orbit = player()?.orbit();
    const right = (event.clientX - before.clientX) / picture.clientHeight;
    const down = (event.clientY - before.clientY) / picture.clientHeight;
    const other = [...pointers.values()].find((pointer) => pointer !== event);
    if (other !== undefined) {
      orbit?.zoom(NOTCHES_FOR_A_DOUBLING * Math.log2(between(event, other) / between(before, other)));
      orbit?.pan(right / 2, down / 2);
    } else if (event.buttons === 1 && !event.shiftKey) orbit?.turn(right, down);
    else orbit?.pan(right, down);
  });
  picture.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const isPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
      player()
        ?.orbit()
        ?.zoom(isPixels ? -event.deltaY / PIXELS_FOR_A_NOTCH : -Math.sign(event.deltaY));
    },
    { passive: false },
  );
  picture.addEventListener('contextmenu', (event) => event.preventDefault());
  picture.addEventListener('dblclick', () => player()?.resetCamera());
  element('reset').addEventListener('click', () => player()?.resetCamera());
  picture.addEventListener('keydown', (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (Object.hasOwn(ARROWS, key)) {
      const [right, down] = ARROWS[key];
      player()
        ?.orbit()
        [event.shiftKey ? 'pan' : 'turn'](right * KEY_STEP, down * KEY_STEP);
    } else if (ZOOMS[key]) player()?.orbit().zoom(ZOOMS[key]);
    else if (key.toLowerCase() === 'r') player()?.resetCamera();
    else return;
    event.preventDefault();
  });
}
