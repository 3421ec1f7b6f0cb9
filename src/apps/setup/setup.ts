// Turns the models and flags of a command line into a scene.
import { vec3d } from 'wgpu-matrix';
import { quote, RenderpipeError } from '../../base/errors.js';
import type { Bounds, Camera, Instance, Model, Scene, SceneModel } from '../../scene/index.js';
import { chooseCamera, toVector, unionOf, yawFor } from '../../studio/framing.js';
import { layOutGrid, phaseOf } from '../../studio/grid.js';
import { chooseClips, chooseFileCamera, type FileCamera } from './choices.js';
import { MAX_COPIES, type SceneFlags } from './flags.js';

/** The phases of more copies than this fill their clip, which is then cheaper to measure whole. */
const MAX_MEASURED_COPIES = 256;

export interface Stage {
  readonly scene: Scene;
  /** Where the camera starts. */
  readonly camera: Camera;
  /** Moves everything to a time, whatever the time was before. */
  seek(time: number): void;
}

/** What has been read and checked, and waits for a runtime. */
export interface Cast {
  readonly warnings: readonly string[];
  readonly copies: number;
  /** `wholeClip` takes the place of the flag. */
  stage(scene: Scene, wholeClip?: boolean): Stage;
}

/** With no models, the demo. */
export async function castOf(models: readonly Model[], flags: SceneFlags): Promise<Cast> {
  if (models.length === 0) return loadDemo(flags);
  if ((flags.copies ?? 1) * models.length > MAX_COPIES) {
    throw new RenderpipeError(
      'RP_BAD_FLAG',
      `--copies of all the models must come to ${MAX_COPIES} at most.`,
    );
  }
  const clips = chooseClips(models, flags.animation);
  const fileCamera = flags.camera === undefined ? undefined : chooseFileCamera(models, flags.camera);
  return {
    warnings: models.flatMap(({ name, warnings }) => warnings.map((warning) => `${quote(name)}: ${warning}`)),
    copies: flags.copies ?? 1,
    stage: (scene, wholeClip = flags.wholeClip) =>
      stageModels(scene, models, clips, fileCamera, { ...flags, wholeClip }),
  };
}

async function loadDemo(flags: SceneFlags): Promise<Cast> {
  if (flags.camera !== undefined) {
    throw new RenderpipeError('RP_BAD_FLAG', '--camera needs a model. In the demo, use --eye and --target.');
  }
  const { createDemo, DEFAULT_RUNNERS } = await import('../demo/index.js');
  const demo = createDemo();
  const [clip] = chooseClips([{ ...demo.runner, name: 'demo' }], flags.animation);
  const camera = chooseCamera(flags, { preset: demo.camera });
  const copies = flags.copies ?? DEFAULT_RUNNERS;
  return {
    warnings: [],
    copies,
    stage(scene) {
      scene.set({ ...demo.look, camera, background: flags.background ?? demo.look.background });
      const moveRunners = demo.populate(scene, copies, clip);
      const seek = (time: number) => {
        scene.time = time;
        moveRunners(time);
      };
      return { scene, camera, seek };
    },
  };
}

function startOf(copy: number, model: Model, clip: number): number {
  return phaseOf(copy) * model.clips[clip].duration;
}

/** With `wholeClip`, the picture of a moment does not depend on which frames are drawn. */
function boundsToFrame(added: SceneModel, clip: number | null, flags: SceneFlags): Bounds | undefined {
  const { wholeClip, time, copies = 1 } = flags;
  if (clip === null) return added.bounds();
  if (wholeClip || copies > MAX_MEASURED_COPIES) return added.bounds(clip);
  return unionOf(
    Array.from({ length: copies }, (_, copy) => added.bounds(clip, startOf(copy, added.model, clip) + time)),
  );
}

function stageModels(
  scene: Scene,
  models: readonly Model[],
  clips: readonly (number | null)[],
  fileCamera: FileCamera | undefined,
  flags: SceneFlags,
): Stage {
  const added = models.map((model) => scene.addModel(model));
  const box = unionOf(added.map((model, index) => boundsToFrame(model, clips[index], flags)));
  const { copies = 1 } = flags;
  const grid = box && copies > 1 ? layOutGrid(box, copies * models.length) : undefined;

  const firstCopies: Instance[] = [];
  for (let cell = 0; cell < copies * models.length; cell++) {
    const [copy, index] = [Math.floor(cell / models.length), cell % models.length];
    const instance = scene.add(added[index], grid && { position: grid.offsetOf(cell) });
    const clip = clips[index];
    if (clip !== null) instance.play(clip, { time: startOf(copy, models[index], clip) });
    if (copy === 0) firstCopies.push(instance);
  }

  const mounted = fileCamera && (() => cameraOn(firstCopies[fileCamera.model], fileCamera));
  const subject = { bounds: grid?.bounds ?? box, yaw: box && yawFor(box, grid ? 'grid' : 'single') };
  const camera = mounted?.() ?? chooseCamera(flags, subject);
  const floor = box && flags.background !== 'transparent' ? box.min[1] : null;
  scene.set({ camera, floor, ...(flags.background && { background: flags.background }) });
  const seek = (time: number) => {
    scene.time = time;
    if (mounted) scene.set({ camera: mounted() });
  };
  return { scene, camera, seek };
}

function cameraOn(instance: Instance, { node, lens }: FileCamera): Camera {
  const matrix = instance.nodeMatrix(node);
  const [, up, back, eye] = [0, 4, 8, 12].map((column) => matrix.slice(column, column + 3));
  return {
    eye: toVector(eye),
    target: toVector(vec3d.addScaled(eye, back, -1 / vec3d.length(back))),
    up: toVector(up),
    near: lens.near > 0 ? lens.near : undefined,
    far: lens.far < Infinity ? lens.far : undefined,
    ...(lens.kind === 'perspective'
      ? { fov: (lens.fov * 180) / Math.PI }
      : { halfHeight: Math.abs(lens.halfHeight) }),
  };
}
