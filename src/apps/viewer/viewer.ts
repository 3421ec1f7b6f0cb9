// Joins the page's controls to a session. Changes take turns, and one that fails leaves everything as it was.
import { RenderpipeError, type SettingName, type Settings } from '../../index.js';
import type { Camera } from '../../scene/index.js';
import type { PictureSize } from '../../studio/api.js';
import type { Lighting } from '../../studio/staging.js';
import type { ScenePlan } from '../setup/api.js';
import {
  type Contents,
  loadModels,
  loadPanorama,
  lookFlagsOf,
  type ModelSource,
  type PanoramaSource,
  planContents,
  type Sources,
} from './contents.js';
import { checkCopies } from './copy-limit.js';
import { element } from './dom.js';
import { download, encodePng } from './files/download.js';
import { bindFiles, type LocalFile } from './files/input.js';
import { localSources } from './files/local.js';
import type { ViewerFlags } from './manifest.js';
import { bindMessages, messageOf, showFailure, showNotice, showStatus } from './messages.js';
import { bindCamera } from './orbit-input.js';
import { Page } from './page.js';
import { motionOf } from './parts.js';
import { Playback } from './playback.js';
import { pictureNameOf, type Shot } from './render-command.js';
import { Session } from './session.js';

const CHANGE_LOST = 'The device was lost before the last change was drawn, so that change was not made.';

const isDeviceLost = (error: unknown): boolean =>
  error instanceof RenderpipeError && error.code === 'RP_DEVICE_LOST';

export class Viewer {
  readonly #playback = new Playback();
  readonly #page: Page;
  #sources: Sources;
  #contents: Contents;
  #plan: ScenePlan;
  #settings: Partial<Settings>;
  #session: Session | undefined;
  /** Where the user had put the camera, while there is no session to keep that. */
  #camera: Camera | undefined;
  #changes: Promise<void> = Promise.resolve();

  constructor(sources: Sources, contents: Contents, plan: ScenePlan, settings: Partial<Settings>) {
    this.#sources = sources;
    this.#contents = contents;
    this.#plan = plan;
    this.#settings = settings;
    this.#page = new Page(this.#playback, {
      showModels: (models) => this.#change(() => this.#showModels(models), 'Loading…'),
      showPanorama: (panorama) => this.#change(() => this.#showPanorama(panorama), 'Loading…'),
      restage: (change) => this.#change(this.#restage.bind(this, change, this.#contents.models)),
      showCopies: (copies) => this.#change(() => this.#showCopies(copies), 'Loading…'),
      relight: (lighting) => this.#change(() => this.#relight(lighting, this.#contents.panorama)),
      set: (name, value) => this.#change(() => this.#set(name, value)),
      savePicture: () => this.#change(() => this.#savePicture()),
      stall: () => this.#session?.stall(),
      shot: () => this.#shot(),
    });
    bindFiles((list) => this.#change(async () => this.#open(await list()), 'Loading…'));
    bindMessages(() => this.#change(() => this.#restart()));
    bindCamera(() => this.#session?.player);
    this.#playback.start(motionOf(plan.subjects, contents.flags, this.#isDemo), contents.flags.time ?? 0);
    this.#update();
    this.#change(() => {
      showNotice(plan.warnings.join('\n'));
      return this.#restart();
    });
  }

  get #isDemo(): boolean {
    return this.#contents.models.length === 0;
  }

  get #size(): PictureSize {
    const { clientWidth, clientHeight } = element('picture');
    const { width = clientWidth || 1, height = clientHeight || 1 } = this.#session?.canvas ?? {};
    return { width, height };
  }

  get #movedCamera(): Camera | undefined {
    const player = this.#session?.player;
    return player ? player.movedCamera : this.#camera;
  }

  #change(change: () => Promise<void> | void, status = ''): void {
    const done: Promise<void> = this.#changes
      .then(() => {
        showStatus(status);
        // What the notice said was about the scene that this may replace.
        if (status !== '') showNotice('');
        return change();
      })
      .finally(() => {
        showStatus('');
        // While more changes wait, the controls are ahead of the scene, and must not be put back.
        if (this.#changes === done) this.#update();
      })
      .catch((error) => showNotice(isDeviceLost(error) ? CHANGE_LOST : messageOf(error)));
    this.#changes = done;
  }

  #update(): void {
    const session = this.#session;
    this.#page.show({
      sources: this.#sources,
      contents: this.#contents,
      plan: this.#plan,
      settings: this.#settings,
      running: session && { mode: session.runtime.mode, device: session.device },
    });
  }

  async #open(files: readonly LocalFile[]): Promise<void> {
    const { models, panoramas } = await localSources(files);
    // A panorama in a model's folder is only offered, since it may be a texture.
    const panorama = panoramas.find(({ path }) => models.length === 0 || !path.includes('/'));
    const others = this.#sources.panoramas.filter(
      ({ path }) => !panoramas.some((each) => each.path === path),
    );
    // If the first of several cannot be shown, the others can still be chosen.
    if (models.length > 1) this.#sources = { ...this.#sources, models };
    try {
      if (models.length > 0) {
        await this.#showModels([models[0]]);
        this.#sources = { ...this.#sources, models };
      }
    } finally {
      if (panorama) await this.#showPanorama(panorama);
      this.#sources = { ...this.#sources, panoramas: [...others, ...panoramas] };
    }
  }

  async #show(contents: Contents, camera: Camera | undefined, time: number): Promise<void> {
    const plan = await planContents({ ...contents, flags: { ...contents.flags, size: this.#size } });
    await this.#session?.show(plan, time, camera);
    [this.#contents, this.#plan, this.#camera] = [contents, plan, camera];
    this.#playback.start(motionOf(plan.subjects, contents.flags, this.#isDemo), time);
    this.#page.timeline.resume();
  }

  async #showModels(sources: readonly ModelSource[]): Promise<void> {
    const models = await loadModels(sources);
    await this.#show({ ...this.#contents, models, flags: lookFlagsOf(this.#contents.flags) }, undefined, 0);
    this.#playback.isPaused = false;
    showNotice(this.#plan.warnings.join('\n'));
  }

  /** A clip or a variant of models that have gone since it was chosen means nothing. */
  async #restage(change: Partial<ViewerFlags>, models: Contents['models']): Promise<void> {
    if (models !== this.#contents.models) return;
    const keepsCamera = 'animation' in change || 'variant' in change;
    await this.#show(
      { ...this.#contents, flags: { ...this.#contents.flags, ...change } },
      keepsCamera ? this.#movedCamera : undefined,
      'animation' in change ? 0 : this.#playback.time,
    );
  }

  #showCopies(copies: number): Promise<void> {
    checkCopies(copies, this.#plan, this.#session === undefined || this.#session.device.type === 'software');
    const flags = { ...this.#contents.flags, copies };
    return this.#show({ ...this.#contents, flags }, this.#movedCamera, this.#playback.time);
  }

  async #showPanorama(source: PanoramaSource | undefined): Promise<void> {
    this.#relight({}, await loadPanorama(source));
  }

  #relight(lighting: Lighting, panorama: Contents['panorama']): void {
    this.#session?.relight(lighting, panorama?.image);
    this.#contents = { ...this.#contents, panorama, flags: { ...this.#contents.flags, ...lighting } };
  }

  async #set<Name extends SettingName>(name: Name, value: Settings[Name]): Promise<void> {
    this.#settings = { ...this.#settings, [name]: value };
    if (name === 'threads') return this.#restart();
    this.#session?.runtime.set(name, value);
    this.#page.timeline.resume();
  }

  #shot(): Shot {
    return {
      size: this.#size,
      time: this.#playback.time,
      movedCamera: this.#movedCamera,
      lightRotation:
        this.#session?.player?.built.lightRotation ?? this.#contents.flags.environmentRotation ?? 0,
    };
  }

  async #savePicture(): Promise<void> {
    const scene = this.#session?.player?.built.scene;
    if (scene === undefined) return;
    // The last frame may be older than the last change.
    await this.#session?.draw(this.#playback.time);
    download(pictureNameOf(this.#contents), await encodePng(await scene.readPixels()));
  }

  async #close(): Promise<void> {
    const session = this.#session;
    this.#camera = this.#movedCamera;
    this.#session = undefined;
    this.#page.timeline.stop();
    await session?.close();
  }

  async #restart(): Promise<void> {
    showFailure('');
    showStatus('Starting the threads…');
    await this.#close();
    try {
      this.#session = await Session.open(element('picture'), this.#settings, {
        timeAt: (now) => this.#page.advance(now),
        isWatched: () => this.#page.timeline.isShown,
        onError: showNotice,
        onSettled: (frames) => this.#page.timeline.settle(frames),
      });
    } catch (error) {
      return showFailure(messageOf(error));
    }
    const session = this.#session;
    this.#page.timeline.start(session.runtime);
    session.run().catch((error) => this.#change(() => this.#fail(session, error)));
    await this.#show(this.#contents, this.#camera, this.#playback.time);
  }

  async #fail(session: Session, error: unknown): Promise<void> {
    if (session !== this.#session) return;
    await this.#close();
    // Here the button does what the message advises a program to do.
    showFailure(messageOf(error).replace(' Close the runtime, and start another.', ''));
  }
}
