// A scene's components on the render thread. Before each draw it runs their compute steps, and leaves out the meshes of
// those that have failed: a draw that read their buffers could spoil the whole picture.
import {
  type BindGroupHandle,
  type ComputePassEncoder,
  defineCommand,
  type ErrorCode,
  type ImmediateList,
  quote,
  RenderpipeError,
  type RowHandle,
  t,
} from '../../core.js';
import type { PageProxy } from '../render/proxies.js';
import { type RenderExtension, type RenderScene, renderSceneOf } from '../render/render-scene.js';

/** What the render thread needs of a definition. Call its methods only while its pipe is stopped. */
export interface ProxyCode {
  readonly name: string;
  readonly computes: boolean;
  /** Whether its `init` and its latest `update` returned. */
  isSound(proxy: RowHandle): boolean;
  compute(pass: ComputePassEncoder, proxy: RowHandle): void;
}

interface Attached {
  readonly code: ProxyCode;
  readonly proxy: RowHandle;
  /** Whether its meshes are left out of this draw. */
  hasFailed: boolean;
}

interface ProxyMesh {
  readonly component: number;
  readonly page: PageProxy;
  /** Those of its model: `page` while it is drawn, and otherwise none. */
  readonly pages: PageProxy[];
}

class ComponentProxies implements RenderExtension {
  /** By their models. */
  readonly meshes = new Map<number, ProxyMesh>();
  private readonly scene: RenderScene;
  private readonly components = new Map<number, Attached>();
  private readonly computing = new Map<ProxyCode, Set<Attached>>();

  constructor(scene: RenderScene) {
    this.scene = scene;
  }

  attach(id: number, code: ProxyCode, proxy: RowHandle): void {
    const component = { code, proxy, hasFailed: false };
    this.components.set(id, component);
    if (code.computes) this.computing.set(code, (this.computing.get(code) ?? new Set()).add(component));
  }

  detach(id: number): void {
    const component = this.components.get(id);
    if (component === undefined) return;
    this.components.delete(id);
    const kind = this.computing.get(component.code);
    if (kind?.delete(component) && kind.size === 0) this.computing.delete(component.code);
  }

  prepare(immediate: ImmediateList): void {
    for (const component of this.components.values())
      component.hasFailed = !component.code.isSound(component.proxy);
    for (const [code, components] of this.computing) compute(immediate, code, components);
    for (const { component, page, pages } of this.meshes.values()) {
      const isDrawn = this.components.get(component)?.hasFailed === false;
      if (isDrawn === pages.length > 0) continue;
      if (isDrawn) pages.push(page);
      else pages.pop();
      this.scene.isReshaped = true;
    }
  }
}

/** A kind shares one pass, which goes on after one of them has thrown. */
function compute(immediate: ImmediateList, code: ProxyCode, components: Set<Attached>): void {
  const errors: unknown[] = [];
  try {
    const pass = immediate.beginComputePass({ label: code.name });
    for (const component of components) {
      try {
        if (!component.hasFailed) code.compute(pass, component.proxy);
      } catch (error) {
        component.hasFailed = true;
        errors.push(error);
      }
    }
    pass.end();
  } catch (error) {
    for (const component of components) component.hasFailed = true;
    errors.push(error);
  }
  for (const error of errors) immediate.discardPass(blame(code.name, 'its compute step', error));
}

/** The error that is reported for what a component threw. Our own errors keep their code. */
export function blame(name: string, step: string, thrown: unknown): RenderpipeError {
  const code = thrown instanceof RenderpipeError ? thrown.code : 'RP_BODY_THREW';
  const cause = thrown instanceof Error ? (thrown.stack ?? thrown.message) : String(thrown);
  return new RenderpipeError(code, `component ${quote(name)} threw in ${step}: ${cause}`);
}

export const proxiesOf = (scene: number): ComponentProxies =>
  renderSceneOf(scene).extension(ComponentProxies);

export const attachMesh = defineCommand({
  name: 'AttachComponentMesh',
  args: { scene: t.u32, component: t.u32, model: t.u32, row: t.u32, buffer: t.buffer },
  run({ scene, component, model, row, buffer }) {
    const vertices = { deform: 'none', group: 0 as BindGroupHandle, buffer } as const;
    const { pages } = renderSceneOf(scene).model(model);
    proxiesOf(scene).meshes.set(model, { component, page: { slot: 0, capacity: 1, row, vertices }, pages });
  },
});

export const removeMesh = defineCommand({
  name: 'RemoveComponentMesh',
  args: { scene: t.u32, model: t.u32 },
  run({ scene, model }) {
    proxiesOf(scene).meshes.delete(model);
    renderSceneOf(scene).removeModel(model);
  },
});

export const detachComponent = defineCommand({
  name: 'DetachSceneComponent',
  args: { scene: t.u32, component: t.u32 },
  run: ({ scene, component }) => proxiesOf(scene).detach(component),
});

/** Gives an error of the game thread the same way to `onError` as those of a proxy. */
export const reportFailure = defineCommand({
  name: 'ReportComponentFailure',
  args: { code: t.string, message: t.string },
  run({ code, message }) {
    throw new RenderpipeError(code as ErrorCode, message);
  },
});
