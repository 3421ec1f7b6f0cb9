import type { Camera } from '../../scene/index.js';
import { Orbit } from '../../studio/orbit.js';
import type { BuiltScene } from './api.js';

/** A window or a mounted canvas. */
interface Display {
  readonly width: number;
  readonly height: number;
  readonly surface: number;
}

/** Draws a scene for a user who can move the camera, in a window or in a page. */
export class ScenePlayer {
  readonly built: BuiltScene;
  /** Absent until the user moves the camera, so that a model's own camera can follow its animation. */
  #orbit: Orbit | undefined;

  constructor(built: BuiltScene, movedCamera?: Camera) {
    this.built = built;
    this.#orbit = movedCamera && new Orbit(movedCamera);
  }

  /** Where the user has put the camera, if anywhere. */
  get movedCamera(): Camera | undefined {
    return this.#orbit?.camera;
  }

  /** Gives the camera to the user, until `resetCamera`. */
  orbit(): Orbit {
    this.#orbit ??= new Orbit(this.built.orbitingCameraAt({ time: this.built.scene.time, turn: 0 }));
    return this.#orbit;
  }

  resetCamera(): void {
    this.#orbit = undefined;
  }

  /** Call it inside a frame. */
  draw({ width, height, surface }: Display, time: number): void {
    const { scene } = this.built;
    if (width / height !== this.built.aspect) this.built.resize({ width, height });
    this.built.seek({ time, turn: 0 });
    scene.set({ width, height, camera: this.#orbit?.camera });
    scene.render({ surface });
  }
}
