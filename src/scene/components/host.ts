// A component on the game thread: all that it has made, and the calls to its own code.
import {
  deferCleanup,
  enqueue,
  type Fields,
  type Input,
  RenderpipeError,
  type ResourceHandle,
  type RowHandle,
} from '../../core.js';
import { refuse, stale } from '../game/checks.js';
import type { HostedComponent, SceneContext } from '../game/scene-context.js';
import { IdPool } from '../ids.js';
import type { Instance } from '../instance-api.js';
import { Owned } from '../owned.js';
import { AnchorPoint } from './anchor.js';
import type { Component, ComponentFrame, ComponentHost, SharedResources } from './api.js';
import { SurfaceOnCpu } from './cpu-surface.js';
import { DefinedComponent } from './define.js';
import type { Anchor, CpuSurface, FollowedAnchor, GpuSurface, SurfaceOptions } from './follow-api.js';
import { SurfaceOnGpu } from './gpu-surface.js';
import { AddedComponentMesh, type MeshOwner } from './mesh.js';
import type { ComponentMesh, ComponentMeshOptions } from './mesh-api.js';
import { blame, detachComponent, reportFailure } from './proxies.js';
import { sharedThings } from './resources.js';
import { type Surface, scatterOn } from './surface.js';

const componentIds = (): IdPool => new IdPool();

function checkFunction<Given>(name: string, given: Given): Given {
  return typeof given === 'function' ? given : refuse(name, given, 'a function');
}

class Host implements ComponentHost, HostedComponent, MeshOwner {
  readonly context: SceneContext;
  readonly id: number;
  readonly name: string;
  readonly meshes = new Set<AddedComponentMesh>();
  component: Component = { remove: () => this.remove() };

  private readonly definition: DefinedComponent;
  private readonly surfaces: Surface[] = [];
  private readonly owned = new Owned();
  private readonly renderListeners: ((frame: ComponentFrame) => void)[] = [];
  private readonly removeListeners: (() => void)[] = [];
  private proxy: RowHandle | undefined;
  /** Whether its listeners have all returned in this render. */
  private isDrawn = false;

  constructor(context: SceneContext, definition: DefinedComponent) {
    this.context = context;
    this.definition = definition;
    this.name = definition.name;
    this.id = context.shared(componentIds).take();
    context.components.add(this);
  }

  get isRemoved(): boolean {
    return !this.context.components.has(this);
  }

  /** If it throws, all that it has made is released. */
  create(options: unknown): void {
    try {
      const members = this.definition.spec.create(this, options) ?? {};
      if (typeof members !== 'object' || 'then' in members)
        refuse(
          `the result of the create of ${this.definition.owner}`,
          members,
          'an object of members, or nothing. It cannot be async',
        );
      this.component = Object.assign(members, this.component);
      if (this.proxy === undefined) this.init({});
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  init(args: Input<Fields>): void {
    this.checkLive();
    const { proxies, attach, owner } = this.definition;
    if (this.proxy !== undefined)
      throw new RenderpipeError(
        'RP_BAD_ARGUMENT',
        `${owner} has its proxy already. Call init() once, before any update().`,
      );
    this.proxy = proxies.init(args);
    enqueue(attach, { scene: this.context.id, component: this.id, proxy: this.proxy });
  }

  update(args: Input<Fields>): void {
    this.checkLive();
    if (this.proxy === undefined) this.init({});
    this.definition.proxies.update(this.proxy as RowHandle, args);
  }

  onRender(listener: (frame: ComponentFrame) => void): void {
    this.checkLive();
    this.renderListeners.push(checkFunction('a listener', listener));
  }

  onRemove(listener: () => void): void {
    this.checkLive();
    this.removeListeners.push(checkFunction('a listener', listener));
  }

  addMesh(options: ComponentMeshOptions): ComponentMesh {
    this.checkLive();
    return new AddedComponentMesh(this, options);
  }

  anchor(anchor: Anchor, name = 'an anchor'): FollowedAnchor {
    this.checkLive();
    return new AnchorPoint(this.context, name, anchor);
  }

  cpuSurface(instance: Instance, count: number, options: SurfaceOptions = {}): CpuSurface {
    this.checkLive();
    return this.hold(new SurfaceOnCpu(scatterOn(this.context, instance, count, options)));
  }

  gpuSurface(instance: Instance, count: number, options: SurfaceOptions = {}): GpuSurface {
    this.checkLive();
    return this.hold(new SurfaceOnGpu(scatterOn(this.context, instance, count, options)));
  }

  shared<Thing>(make: (resources: SharedResources) => Thing): Thing {
    this.checkLive();
    return this.context.shared(sharedThings)(checkFunction('what is shared', make)) as Thing;
  }

  keep<Resource extends ResourceHandle>(resource: Resource): Resource {
    this.checkLive();
    if (typeof resource !== 'number') refuse('a resource', resource, 'a handle that `device` returned');
    return this.owned.keep(resource);
  }

  checkOpen(): void {
    this.context.checkOpen();
  }

  render(frame: ComponentFrame): void {
    for (const { instance } of this.surfaces) if (instance.isRemoved) this.remove();
    this.isDrawn = false;
    try {
      for (const listener of this.renderListeners) if (!this.isRemoved) listener(frame);
      for (const { state } of this.meshes)
        if (state.lacksBounds) refuse("a visible mesh's bounds", undefined, '`mesh.set({ bounds })`');
      this.isDrawn = true;
    } catch (error) {
      this.report('onRender', error);
    }
  }

  place(): void {
    for (const { state, row } of this.meshes) state.place(this.context.changes, row, this.isDrawn);
  }

  remove(): void {
    const { context, proxy, owned } = this;
    if (!context.components.delete(this)) return;
    for (const listener of this.removeListeners) {
      try {
        listener();
      } catch (error) {
        this.report('onRemove', error);
      }
    }
    for (const mesh of this.meshes) mesh.remove();
    if (proxy !== undefined) {
      enqueue(detachComponent, { scene: context.id, component: this.id });
      this.definition.proxies.release(proxy);
    }
    for (const surface of this.surfaces) surface.release();
    context.shared(componentIds).giveBack(this.id);
    deferCleanup(() => owned.release());
  }

  private hold<Kind extends Surface>(surface: Kind): Kind {
    this.surfaces.push(surface);
    return surface;
  }

  private report(step: string, thrown: unknown): void {
    const { code, message } = blame(this.name, `${step}, on the game thread`, thrown);
    enqueue(reportFailure, { code, message: message.replace(`${code}: `, '') });
  }

  private checkLive(): void {
    this.checkOpen();
    if (this.isRemoved) stale(`this ${this.definition.owner} was removed from its scene`);
  }
}

export function addComponent(context: SceneContext, definition: unknown, given: unknown): Component {
  if (!(definition instanceof DefinedComponent))
    refuse("a component's definition", definition, 'what `defineComponent` returned');
  const options = definition.options ? definition.options.read(context, given as never) : given;
  const host = new Host(context, definition);
  host.create(options);
  return host.component;
}
