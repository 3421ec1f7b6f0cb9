// The plan of the demo scene, which has a camera and a look of its own for what the options leave open.
import { DEFAULT_OPTIONS } from '../../scene/game/options.js';
import type { EnvironmentImage, Scene } from '../../scene/index.js';
import type { PictureSize } from '../../studio/api.js';
import { chooseViewpoint } from '../../studio/camera.js';
import { chooseClips } from '../../studio/choices.js';
import type { Moment } from '../../studio/moments.js';
import { badOption, type CheckedOptions } from '../../studio/options.js';
import { type Lighting, lookOf } from '../../studio/staging.js';
import { boxSubject } from '../../studio/subject.js';
import { createDemo, DEFAULT_RUNNERS } from '../demo/index.js';
import type { BuiltScene, ScenePlan } from './api.js';

export function planDemo(options: CheckedOptions, image: EnvironmentImage | undefined): ScenePlan {
  if (options.camera !== undefined)
    throw badOption('`camera` needs a model. In the demo, use `eye` and `target`.');
  for (const name of ['variant', 'orbit', 'margin', 'up'] as const)
    if (options[name] !== undefined) throw badOption(`\`${name}\` needs a model.`);
  const demo = createDemo();
  const subjects = [{ ...demo.runner, name: 'demo' }];
  const [clip] = chooseClips(subjects, options.animation);
  const { eye = demo.camera.eye, target = demo.camera.target, fov = demo.camera.fov } = options;
  const viewpointFor = (size: PictureSize) =>
    chooseViewpoint({ ...options, size, eye, target, fov }, boxSubject(demo.track), [0, 0]);
  const firstViewpoint = viewpointFor(options.size);
  const { copies = DEFAULT_RUNNERS } = options;

  function build(scene: Scene): BuiltScene {
    let viewpoint = firstViewpoint;
    let look = options;
    const relight = (lighting: Lighting, panorama: EnvironmentImage | undefined): void => {
      look = { ...look, ...lighting };
      scene.set({ ...DEFAULT_OPTIONS, ...demo.look });
      scene.set({
        ...lookOf(look),
        ...(panorama && { environment: { image: panorama, rotation: look.environmentRotation }, lights: [] }),
      });
    };
    relight({}, image);
    const moveRunners = demo.populate(scene, copies, clip);
    const cameraAt = ({ turn }: Moment) => viewpoint.cameraAt(turn);
    return {
      scene,
      models: [],
      variants: [],
      get lightRotation() {
        return look.environmentRotation ?? 0;
      },
      get aspect() {
        return look.size.width / look.size.height;
      },
      seek(moment) {
        scene.time = moment.time;
        scene.set({ camera: cameraAt(moment) });
        moveRunners(moment.time);
      },
      relight,
      resize(size) {
        look = { ...look, size };
        viewpoint = viewpointFor(size);
      },
      cameraAt,
      orbitingCameraAt: cameraAt,
      shotsOf: () => [],
    };
  }
  return { subjects, warnings: [], copies, build };
}
