// Arranges models in a scene as the options ask: their places, clips and variants, the camera, and the light.
import { DEFAULT_OPTIONS } from '../scene/game/options.js';
import type { AddedModel } from '../scene/game/scene-model.js';
import type {
  Bounds,
  Camera,
  EnvironmentImage,
  Instance,
  Model,
  Scene,
  SceneOptions,
} from '../scene/index.js';
import type { PictureSize } from './api.js';
import { centreOf, unionOf } from './boxes.js';
import { cameraOn, chooseViewpoint, focusedOn, type Viewpoint } from './camera.js';
import type { Choices } from './choices.js';
import { AZIMUTH, type OrbitAngles, orbitFor } from './framing.js';
import { type Grid, layOutGrid, phaseOf } from './grid.js';
import { isInSequence, keepsStill, type Moment } from './moments.js';
import { type CheckedOptions, drawnSize } from './options.js';
import { boxSubject, type Subject, surfaceSubject } from './subject.js';
import type { Shot } from './textures/shots.js';
import { turnBox, turnCameraBack, UPRIGHTS, type Upright } from './upright.js';

/** More copies than this show nearly every pose of their clip, so the clip is measured once and not each copy. */
const MAX_MEASURED_COPIES = 256;
/** What is framed in a scene that has nothing to draw. */
const UNIT_BOX: Bounds = { min: [-1, -1, -1], max: [1, 1, 1] };

/** The options of light and colour, which move nothing. */
export type Lighting = Pick<
  CheckedOptions,
  'view' | 'background' | 'environmentRotation' | 'exposure' | 'toneMapping' | 'shadow'
>;

/** The scene's options that these decide. What is not given stays as the scene has it. */
export function lookOf(options: CheckedOptions): SceneOptions {
  const { samples, view, background, exposure, toneMapping, shadow = 'soft' } = options;
  const shadows: SceneOptions = shadow === 'none' ? { shadows: false } : { floorShadow: shadow };
  return { ...drawnSize(options), samples, view, background, exposure, toneMapping, ...shadows };
}

/** `scene.addModel`, with the members that users do not see. */
export const addModel = (scene: Scene, model: Model): AddedModel =>
  scene.addModel(model) as unknown as AddedModel;

/** Making one measures and frames the models, and leaves the scene as it is. So many may wait for their turn in one scene. */
export class Staging {
  readonly scene: Scene;
  readonly models: readonly AddedModel[];
  readonly #choices: Choices;
  readonly #upright: Upright;
  readonly #floor: number | null;
  readonly #grid: Grid | undefined;
  readonly #subject: Subject;
  readonly #orbit: OrbitAngles;
  #options: CheckedOptions;
  #image: EnvironmentImage | undefined;
  /** Undefined with a model's own camera. */
  #viewpoint: Viewpoint | undefined;
  #instances: Instance[] = [];

  constructor(
    scene: Scene,
    models: readonly AddedModel[],
    choices: Choices,
    options: CheckedOptions,
    image: EnvironmentImage | undefined,
  ) {
    this.scene = scene;
    this.models = models;
    this.#choices = choices;
    this.#options = options;
    this.#image = image;
    this.#upright = UPRIGHTS[options.up ?? 'y'];

    const { copies = 1 } = options;
    const one = this.#measure();
    this.#floor = one?.bounds.min[1] ?? null;
    this.#grid = one && copies > 1 ? layOutGrid(one.bounds, copies * models.length) : undefined;
    const whole = this.#grid ? boxSubject(this.#grid.bounds) : (one ?? boxSubject(UNIT_BOX));
    this.#subject = whole;
    this.#orbit =
      options.orbit ?? orbitFor((one ?? whole).bounds, whole.bounds, this.#grid ? 'grid' : 'single');
    this.#frame();
  }

  /** In degrees, before a turntable adds to it. */
  get lightRotation(): number {
    const { eye, environmentRotation = 0 } = this.#options;
    // As a photographer turns the product and leaves the lamps, so that each side is lit as well as the front.
    const followsCamera = !this.#image && !eye && !this.#choices.fileCamera;
    return environmentRotation + (followsCamera ? this.#orbit[0] - AZIMUTH.single : 0);
  }

  /** The width over the height of the picture that it has framed. */
  get aspect(): number {
    return this.#options.size.width / this.#options.size.height;
  }

  get variants(): Choices['variants'] {
    return this.#choices.variants;
  }

  /** Places the instances, and replaces all of the scene's options. */
  enter(): void {
    this.scene.time = 0;
    this.#setLook();
    const cells = (this.#options.copies ?? 1) * this.models.length;
    for (let cell = 0; cell < cells; cell++) this.#instances.push(this.#place(cell, 0));
    this.seek({ time: 0, turn: 0 });
  }

  /** Moves everything to a moment, whatever the moment was before. */
  seek(moment: Moment): void {
    this.scene.time = moment.time;
    const environment = { image: this.#image, rotation: this.lightRotation + moment.turn };
    this.scene.set({ camera: this.cameraAt(moment), environment });
  }

  /** Changes the options given, and keeps the others. The light follows at the next `seek`. */
  relight(lighting: Lighting, image: EnvironmentImage | undefined): void {
    this.#options = { ...this.#options, ...lighting };
    this.#image = image;
    this.#setLook();
  }

  /** Frames the models for a picture of another size, from the next `seek` on. */
  resize(size: PictureSize): void {
    this.#options = { ...this.#options, size };
    this.#frame();
  }

  leave(): void {
    for (const instance of this.#instances.splice(0)) instance.remove();
  }

  cameraAt({ time, turn }: Moment): Camera {
    const { fileCamera } = this.#choices;
    if (!fileCamera) return (this.#viewpoint as Viewpoint).cameraAt(turn);
    const placed = this.scene.time === time ? this.#instances[fileCamera.model] : undefined;
    const instance = placed ?? this.#place(fileCamera.model, time);
    try {
      return cameraOn(instance, fileCamera.node);
    } finally {
      if (!placed) instance.remove();
    }
  }

  /** `cameraAt`, with a target to orbit. A model's own camera has only a direction. */
  orbitingCameraAt(moment: Moment): Camera {
    const camera = this.cameraAt(moment);
    return this.#choices.fileCamera ? focusedOn(camera, centreOf(this.#subject.bounds)) : camera;
  }

  /** How a frame sees each copy of a model, in the model's own space. */
  shotsOf(index: number, moment: Moment): Shot[] {
    const clip = this.#choices.clips[index];
    const camera = this.cameraAt(moment);
    return Array.from({ length: this.#options.copies ?? 1 }, (_, copy) => ({
      camera: turnCameraBack(this.#upright, camera, this.#grid?.offsetOf(copy * this.models.length + index)),
      ...drawnSize(this.#options),
      clip,
      time: clip === null ? 0 : this.#startOf(copy, index, clip) + moment.time,
    }));
  }

  #frame(): void {
    if (!this.#choices.fileCamera)
      this.#viewpoint = chooseViewpoint(this.#options, this.#subject, this.#orbit);
  }

  #setLook(): void {
    this.scene.set(DEFAULT_OPTIONS);
    this.scene.set({ ...lookOf(this.#options), floor: this.#floor });
  }

  /** Adds the copy of one cell of the grid, so far into its clip. */
  #place(cell: number, time: number): Instance {
    const [copy, index] = [Math.floor(cell / this.models.length), cell % this.models.length];
    const { rotation } = this.#upright;
    const variant = this.#choices.variants[index];
    const instance = this.scene.add(this.models[index], {
      position: this.#grid?.offsetOf(cell),
      rotation,
      variant,
    });
    const clip = this.#choices.clips[index];
    if (clip !== null) instance.play(clip, { time: this.#startOf(copy, index, clip) + time });
    return instance;
  }

  #startOf(copy: number, index: number, clip: number): number {
    return phaseOf(copy) * this.models[index].model.clips[clip].duration;
  }

  /** One copy of all the models. In a sequence it is the same whichever frames are drawn, so the parts match. */
  #measure(): Subject | undefined {
    const { time = 0, copies = 1 } = this.#options;
    const { clips } = this.#choices;
    const moves =
      isInSequence(this.#options) && !keepsStill(this.#options) && clips.some((clip) => clip !== null);
    if (copies === 1 && !moves) {
      return surfaceSubject((visit) => {
        for (const [index, model] of this.models.entries()) model.visitSurfaces(clips[index], time, visit);
      }, this.#upright);
    }
    const boxes = this.models.flatMap((model, index) => {
      const clip = clips[index];
      if (clip === null || moves || copies > MAX_MEASURED_COPIES) return model.bounds(clip ?? undefined);
      return Array.from({ length: copies }, (_, copy) =>
        model.bounds(clip, this.#startOf(copy, index, clip) + time),
      );
    });
    const box = unionOf(boxes);
    return box && boxSubject(turnBox(this.#upright, box));
  }
}
