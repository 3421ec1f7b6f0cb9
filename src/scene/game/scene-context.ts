import { RenderpipeError } from '../../core.js';
import { memoize } from '../../model/index.js';
import { IdPool } from '../ids.js';
import { Owned } from '../owned.js';
import { ProxyUpdates } from '../render/commands.js';
import type { Frame } from '../render/frame.js';
import { createSharedLayouts } from '../render/layouts.js';
import type { InstanceRef } from './changed-rows.js';
import { Changes } from './changes.js';

/** Something in a scene that sends commands of its own for each frame. */
export interface Component {
  /** Called once for each `render`, after the instances' changes and while the pipes are recording. */
  send(frame: Frame): void;
  remove(): void;
}

/** What the models, instances and other components of one scene share on the game thread. */
export class SceneContext {
  readonly id: number;
  /** Released with the scene. */
  readonly owned = new Owned();
  readonly layouts = createSharedLayouts(this.owned);
  readonly changes: Changes;
  readonly modelIds = new IdPool();
  readonly proxyIds = new IdPool();
  /** The instances whose poses follow the clock. */
  readonly animated = new Set<InstanceRef>();
  readonly components = new Set<Component>();
  /** Called in each frame once every component has sent, for work that a kind of them shares. */
  readonly afterComponents: (() => void)[] = [];
  /** Where components put their placements. */
  readonly updates = new ProxyUpdates();
  time = 0;
  /** Whether its runtime has closed, and so freed all that the scene had. */
  isClosed = false;
  /** Of all instances together. */
  partCount = 0;

  private sentTime = 0;
  private readonly markPose = (item: InstanceRef) => this.changes.mark(item, true);
  private readonly made = memoize((make: (context: SceneContext) => unknown) => make(this));

  constructor(id: number) {
    this.id = id;
    this.changes = new Changes(id);
  }

  /** What `make` returned for this scene the first time: for things that all components of a kind share. */
  shared<Thing>(make: (context: SceneContext) => Thing): Thing {
    return this.made(make) as Thing;
  }

  checkOpen(): void {
    if (this.isClosed)
      throw new RenderpipeError(
        'RP_CLOSED',
        "this scene's runtime has closed. Create a new scene on the next one.",
      );
  }

  send(frame: Frame): void {
    if (this.time !== this.sentTime) this.animated.forEach(this.markPose);
    this.sentTime = this.time;
    this.changes.send(this.time);
    this.updates.begin(this.id);
    for (const component of this.components) component.send(frame);
    this.updates.send();
    for (const finish of this.afterComponents) finish();
  }
}
