// All the views of a scene, and the frames that they ask the render thread for.
import { enqueue, syncScope } from '../../core.js';
import { checkFinite } from '../game/checks.js';
import { sceneKeys } from '../game/keys.js';
import { checkLightLimits, type Lighting, SceneLights } from '../game/lights.js';
import { type Described, defaultOptions, describeOptions, lightsOf } from '../game/options.js';
import type { SceneContext } from '../game/scene-context.js';
import type { SceneOptions } from '../picture-api.js';
import { drawScene } from '../render/commands.js';
import type { Frame } from '../render/frame.js';
import type { Hit, ViewOptions } from './api.js';
import { UploadedEnvironments } from './environments.js';
import { AddedView, MAIN_VIEW, type ViewHost } from './view.js';

/** A literal, since joining these by spreads would take a twentieth of a still scene's frame. */
function frameOf(
  options: Described,
  lighting: Lighting,
  environmentTextures: Frame['environmentTextures'],
  margin: number,
  time: number,
): Frame {
  const { width, height, samples, view, camera, sky, horizon, ground, floor, fogNear, fogFar, layers } =
    options;
  const { backgroundTop, backgroundBottom } = options;
  const { sunDirection, sunColor, hasShadows, lights, lampCount } = lighting;
  const needsSun =
    floor !== undefined && options.floorShadow === 'hard' && !(sunColor[0] || sunColor[1] || sunColor[2]);
  const keyLight = needsSun ? options.keyLight : undefined;
  return {
    width,
    height,
    samples,
    view,
    camera,
    sunDirection: keyLight ?? sunDirection,
    sunColor,
    hasShadows: (hasShadows || keyLight !== undefined) && options.shadows,
    lights,
    lampCount: options.shadows ? lampCount : 0,
    sky,
    horizon,
    ground,
    environmentTextures,
    imageScale: options.imageScale,
    environmentRotation: options.environmentRotation,
    studioFill: options.lights ? 0 : options.studioFill,
    exposure: options.exposure,
    toneMapping: options.toneMapping,
    showsEnvironment: options.showsEnvironment,
    backgroundTop,
    backgroundBottom,
    floor: options.shadows ? floor : undefined,
    floorShadow: options.floorShadow,
    fogNear,
    fogFar,
    layers,
    margin,
    time,
  };
}

export class Views implements ViewHost {
  readonly context: SceneContext;
  readonly models: ViewHost['models'];
  readonly lights: SceneLights;
  /** The scene's own. */
  readonly main = new AddedView(this, MAIN_VIEW);
  options: Described;
  shortage: ViewHost['shortage'];
  private readonly added = new Set<AddedView>();
  private readonly environments = new UploadedEnvironments();
  private count = 1;

  constructor(context: SceneContext, models: ViewHost['models'], options: Described) {
    this.context = context;
    this.models = models;
    this.options = options;
    this.lights = new SceneLights(context, (added) => {
      for (const view of [this.main, ...this.added]) checkLightLimits(lightsOf(this.optionsOf(view)), added);
    });
  }

  /** Checks a new scene's options, before anything is made for it. */
  static describe(options: SceneOptions): Described {
    sceneKeys.check(options, "the scene's options");
    const described = { ...defaultOptions(), ...describeOptions(options) };
    checkLightLimits(lightsOf(described));
    return described;
  }

  set(given: SceneOptions): void {
    sceneKeys.check(given, "the scene's options");
    const options = describeOptions(given);
    if (options.lights || options.ownLights) {
      for (const view of [this.main, ...this.added])
        this.checkLights({ ...this.options, ...options, ...view.options });
    }
    this.options = { ...this.options, ...options };
  }

  add(options: ViewOptions): AddedView {
    const view = new AddedView(this, this.count++);
    view.set({ layers: [0] });
    view.set(options);
    this.added.add(view);
    return view;
  }

  checkLights(options: Described): void {
    this.lights.dropOrphans();
    checkLightLimits(lightsOf(options), this.lights.tally);
  }

  forget(view: AddedView): void {
    this.added.delete(view);
  }

  render(surface: number | undefined, isWarmUp: boolean): void {
    const { context, main, environments } = this;
    const { link, library, time } = context;
    const views = [...this.added, main].filter((view) => view.isEnabled);
    const lightsWith = this.lights.place();
    const { margin } = library;
    const requests = views.map((view) => {
      const options = this.optionsOf(view);
      const textures = options.image && environments.texturesOf(options.image);
      return view.request(frameOf(options, lightsWith(lightsOf(options)), textures, margin, time), surface);
    });
    if (environments.size > 0)
      environments.keepOnly([main, ...this.added].map((view) => this.optionsOf(view).image));
    context.send(requests[requests.length - 1].frame);
    // Components and views write to buffers and textures without a word to the library.
    if (context.components.size > 0 || requests.some(({ texture }) => texture !== undefined))
      library.revision++;
    for (const request of requests) request.revision = library.revision;
    const { renewals, updates } = link;
    syncScope(() => enqueue(drawScene, { scene: context.id, updates, views: requests, isWarmUp }));
    for (const [index, view] of views.entries())
      view.drawn = { request: requests[index], renders: context.renders, renewals, updates };
  }

  /** A viewport hides what lies under it. */
  async pick(x: number, y: number): Promise<Hit | null> {
    const { main } = this;
    const isInside = main.contains(checkFinite('x', x), checkFinite('y', y));
    for (const view of isInside ? [...this.added].reverse() : []) {
      const corner = view.drawn?.renders === main.drawn?.renders ? view.drawn?.request.corner : undefined;
      if (corner && view.contains(x - corner[0], y - corner[1]))
        return view.pick(x - corner[0], y - corner[1]);
    }
    return main.pick(x, y);
  }

  removeAll(): void {
    for (const view of [...this.added, this.main]) view.remove();
    this.lights.removeAll();
    this.environments.keepOnly([]);
  }

  private optionsOf(view: AddedView): Described {
    return view === this.main ? this.options : { ...this.options, ...view.options };
  }
}
