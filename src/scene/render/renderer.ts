// Draws all of a scene's views, in one run of a graph.
import type { ImmediateList } from '../../core.js';
import { type GraphBuilder, RenderGraph } from '../../render-graph/index.js';
import type { MaterialProxies } from '../materials/proxies.js';
import type { Owned } from '../owned.js';
import { FullScreen } from '../passes/full-screen.js';
import type { Rows } from '../skeletal/rows.js';
import type { Batches } from './batches.js';
import { Drawing } from './drawing.js';
import type { PlacedLight, ViewRequest } from './frame.js';
import type { SharedLayouts } from './layouts.js';
import { Picker } from './picker.js';
import type { Pipelines } from './pipelines.js';
import { ViewLists } from './view-lists.js';
import { ViewRenderer } from './view-renderer.js';

export class Renderer {
  /** Released with the scene. */
  readonly owned: Owned;
  readonly pipelines: Pipelines;
  readonly batches: Batches;
  readonly picker: Picker;

  private readonly drawing: Drawing;
  private readonly fullScreen: FullScreen;
  private readonly graph = new RenderGraph();
  private readonly views = new Map<number, ViewRenderer>();

  constructor(layouts: SharedLayouts, materials: MaterialProxies) {
    this.drawing = new Drawing(layouts, materials);
    ({ owned: this.owned, pipelines: this.pipelines, batches: this.batches } = this.drawing);
    this.fullScreen = new FullScreen(this.owned);
    this.picker = new Picker(this.drawing);
  }

  /** It is made when first asked for. */
  view(id: number): ViewRenderer {
    if (!this.views.has(id)) this.views.set(id, new ViewRenderer(this.drawing, this.fullScreen));
    return this.views.get(id) as ViewRenderer;
  }

  removeView(id: number): void {
    this.views.get(id)?.release();
    this.views.delete(id);
  }

  /** Whether the device has refused something that a view keeps. */
  get keepsRefused(): boolean {
    for (const view of this.views.values()) if (view.keepsRefused) return true;
    return false;
  }

  /** The last request is for the scene's own view. `prepare` adds the passes that make vertices. */
  draw(
    immediate: ImmediateList,
    rows: Rows,
    requests: readonly ViewRequest[],
    lights: () => Iterable<PlacedLight>,
    prepare: (builder: GraphBuilder) => void,
  ): void {
    const views = requests.map((request) => {
      const renderer = this.view(request.view);
      return { request, renderer, lists: renderer.lists, frame: request.frame };
    });
    ViewLists.update(views, rows, this.batches);
    const insets = views.filter(({ request }) => request.corner !== undefined);
    this.graph.run(immediate, (builder) => {
      prepare(builder);
      for (const view of views)
        view.renderer.addPasses(builder, rows, view.request, lights(), view === views.at(-1) ? insets : []);
    });
  }

  /** Has the next draw find everything again. */
  invalidate(): void {
    for (const view of this.views.values()) view.invalidate();
    this.drawing.rowSlots.release();
  }

  /** Drops all that failed work may have left wrong. */
  renew(): void {
    for (const view of this.views.values()) view.renew();
    this.picker.release();
    this.drawing.rowSlots.release();
  }

  release(): void {
    for (const id of this.views.keys()) this.removeView(id);
    this.graph.release();
    this.picker.release();
    this.drawing.release();
  }
}
