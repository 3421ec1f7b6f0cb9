import { IdPool } from '../ids.js';
import type { SharedLayouts } from '../render/layouts.js';
import { Changes, type Changing } from './changes.js';

/** Something in a scene that sends commands of its own for each frame. */
export interface Component {
  /** Called once for each `render`, while the pipes are recording. */
  send(): void;
}

/** What the models, instances and other components of one scene share on the game thread. */
export class Stage {
  readonly id: number;
  readonly layouts: SharedLayouts;
  readonly changes: Changes;
  readonly modelIds = new IdPool();
  readonly proxyIds = new IdPool();
  /** The instances whose poses follow the clock. */
  readonly animated = new Set<Changing>();
  readonly components = new Set<Component>();
  time = 0;

  private sentTime = 0;
  private readonly markPose = (item: Changing) => this.changes.mark(item, true);

  constructor(id: number, layouts: SharedLayouts) {
    this.id = id;
    this.layouts = layouts;
    this.changes = new Changes(id);
  }

  send(): void {
    if (this.time !== this.sentTime) this.animated.forEach(this.markPose);
    this.sentTime = this.time;
    this.changes.send(this.time);
    for (const component of this.components) component.send();
  }
}
