import { memoize } from '../../model/index.js';
import { Poser } from '../animation/poser.js';
import type { Component, ComponentFrame } from '../components/api.js';
import { componentFrameOf } from '../components/frame.js';
import { IdPool } from '../ids.js';
import { MaterialLibrary } from '../materials/library.js';
import type { Frame } from '../render/frame.js';
import { Budget } from './budget.js';
import { Changes } from './changes.js';
import { SceneLink } from './scene-link.js';

/** The scene's side of a component. */
export interface HostedComponent {
  /** What `addComponent` returned. */
  readonly component: Component;
  readonly meshes: Iterable<{ readonly row: number }>;
  /** Called once for each `render`, after the instances' changes and while the pipes are recording. */
  render(frame: ComponentFrame): void;
  /** Sends the rows of its meshes. */
  place(): void;
  remove(): void;
}

/** Brings some of the properties that a model's clips drive to the scene's time. */
export interface PropertyAnimation {
  update(time: number): void;
  release(): void;
}

/** What the models, instances and other components of one scene share on the game thread. */
export class SceneContext {
  /** First, so that a scene which cannot run its kernels has made nothing. */
  readonly poser = new Poser();
  readonly link = new SceneLink();
  readonly id = this.link.id;
  readonly changes = new Changes(this.link);
  readonly library = new MaterialLibrary(this.link);
  readonly budget = new Budget();
  readonly modelIds = new IdPool();
  readonly components = new Set<HostedComponent>();
  /** Called in each frame once every component has sent, for work that a kind of them shares. */
  readonly afterComponents: (() => void)[] = [];
  /** Of the models whose clips hide nodes, and of those whose clips drive materials or lights. */
  readonly visibilityAnimations = new Set<PropertyAnimation>();
  readonly valueAnimations = new Set<PropertyAnimation>();
  time = 0;
  /** How many renders there have been, which is the number of the latest. */
  renders = 0;
  /** Whether the components are being called for a render. */
  isSending = false;

  private readonly made = memoize((make: (context: SceneContext) => unknown) => make(this));

  /** What `make` returned for this scene the first time: for things that all components of a kind share. */
  shared<Thing>(make: (context: SceneContext) => Thing): Thing {
    return this.made(make) as Thing;
  }

  checkOpen(): void {
    this.link.checkOpen();
  }

  /** Call it before asking what is shown. It does nothing unless the time or an instance has changed. */
  updateVisibility(): void {
    for (const animation of this.visibilityAnimations) animation.update(this.time);
  }

  send(frame: Frame): void {
    this.renders++;
    this.updateVisibility();
    for (const animation of this.valueAnimations) animation.update(this.time);
    this.changes.sendInstances(this.time);
    if (this.components.size > 0) this.sendComponents(componentFrameOf(frame));
    this.changes.sendPlaced();
    this.library.send();
    for (const finish of this.afterComponents) finish();
  }

  private sendComponents(frame: ComponentFrame): void {
    this.isSending = true;
    try {
      for (const component of this.components) component.render(frame);
    } finally {
      this.isSending = false;
    }
    // Only now, since one component may remove another.
    for (const component of this.components) component.place();
  }
}
