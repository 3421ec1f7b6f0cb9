// The scene's draw order, which is kept from frame to frame. It is worked out again only when a model, page or component
// comes or goes, an instance changes its variant, or a material gets other shaders or textures.
import { memoize } from '../../model/index.js';
import { Attribute } from '../geometry/attributes.js';
import { PassBit } from '../kernels/constants.js';
import { Segment } from '../kernels/layouts.js';
import { alphaRuleOffset } from '../materials/alpha.js';
import type { MaterialProxies } from '../materials/proxies.js';
import { Records } from '../records.js';
import { SharedArray } from '../shared-array.js';
import type { Pipelines } from './pipelines.js';
import {
  drawsTwice,
  type MeshKind,
  type MeshRun,
  type ModelProxy,
  type PageProxy,
  type ProxyMesh,
} from './proxies.js';
import { entriesByMesh, type PageEntries } from './variant-rows.js';

/** All the state of a draw. Offsets are bytes. */
export const Batch = {
  /** What its pipelines depend on: see `Pipelines.stateOf`. */
  state: 0,
  material: 1,
  /** 0 unless the mesh is deformed. */
  deformGroup: 2,
  shapeBuffer: 3,
  shapeOffset: 4,
  /** Has the indices and the surface stream, whose offset is -1 when there is none. */
  buffer: 5,
  surfaceOffset: 6,
  hasWideIndices: 7,
  firstIndex: 8,
  indexCount: 9,
  /** Of its rule in the material's group. */
  alphaOffset: 10,
  length: 11,
} as const;

const SURFACE_ATTRIBUTES = Attribute.uv0 | Attribute.uv1 | Attribute.color;

type Drawn = NonNullable<ProxyMesh['drawn']>;

function passesOf(kind: MeshKind): number {
  const { alphaMode } = kind;
  const blended = PassBit.blended | (drawsTwice(kind) ? PassBit.drawsTwice : 0);
  return (
    PassBit.shadow |
    (alphaMode === 'blend' ? 0 : PassBit.opaque) |
    (alphaMode === 'blend' || alphaMode === 'mixed' ? blended : 0)
  );
}

export class Batches {
  readonly batches = new SharedArray();
  /** In draw order. */
  readonly segments = new SharedArray();
  segmentCount = 0;
  /** Past the last row in use. */
  rowsEnd = 0;
  /** How many rows each pass could draw. */
  readonly mostRows = { opaque: 0, blended: 0, shadow: 0 };
  /** Goes up with each `build`. */
  revision = 0;
  /** The pages' rows whose materials look for their instance's own parameters. */
  readonly overridden: { readonly page: PageProxy; readonly row: number; readonly rowCount: number }[] = [];
  /** Where the last batch of each mesh starts. */
  private readonly starts = new Map<ProxyMesh, number>();
  private readonly pipelines: Pipelines;
  private readonly materials: MaterialProxies;

  constructor(pipelines: Pipelines, materials: MaterialProxies) {
    this.pipelines = pipelines;
    this.materials = materials;
  }

  /** Call it only while the pipes are stopped, since it reads their tables. */
  build(models: Iterable<ModelProxy>): void {
    const [batches, segments] = [new Records(), new Records()];
    const { mostRows } = this;
    this.rowsEnd = mostRows.opaque = mostRows.blended = mostRows.shadow = 0;
    this.overridden.length = 0;
    this.starts.clear();
    // A model with nothing opaque, such as a decal, goes last: there it wins a tie in depth with what it lies on.
    const isCutOut = (model: ModelProxy): number =>
      Number(model.meshes.every((mesh) => this.resolve(model, mesh).kind.alphaMode !== 'opaque'));
    for (const model of [...models].sort((a, b) => isCutOut(a) - isCutOut(b))) {
      const entriesOf = memoize((choices: readonly ProxyMesh[]) => entriesByMesh(model, choices));
      for (const run of model.runs) {
        if (run.choices === undefined) this.addRun(batches, segments, model, run, run.mesh);
        else {
          for (const [mesh, entries] of entriesOf(run.choices))
            this.addRun(batches, segments, model, run, mesh, entries);
        }
      }
    }
    this.batches.reserve(batches.length).set(batches.used);
    this.segments.reserve(segments.length).set(segments.used);
    this.segmentCount = segments.length / Segment.length;
    this.revision++;
  }

  /** Takes the new index count of a mesh that has at most one batch. */
  recount(mesh: ProxyMesh): void {
    const at = this.starts.get(mesh);
    if (at !== undefined) this.batches.words[at + Batch.indexCount] = mesh.indexCount;
  }

  free(): void {
    this.batches.free();
    this.segments.free();
  }

  /** Draws a run's parts with that mesh: for all instances, or for those of `entries`. */
  private addRun(
    batches: Records,
    segments: Records,
    model: ModelProxy,
    { first, count }: MeshRun,
    mesh: ProxyMesh,
    entries?: PageEntries,
  ): void {
    const drawn = this.resolve(model, mesh);
    const passes = passesOf(drawn.kind);
    let batch = -1;
    for (const page of entries?.keys() ?? model.pages) {
      // Pages differ only in their deformed vertices, so their other meshes can share a draw.
      if (batch < 0 || mesh.shape !== 'shared') {
        batch = batches.length / Batch.length;
        this.addBatch(batches, mesh, drawn, page);
      }
      const { capacity } = page;
      const [row, rowCount] = [page.row + first * capacity, count * capacity];
      if (drawn.kind.program.code.overrides.words > 0) this.overridden.push({ page, row, rowCount });
      const runs = entries?.get(page);
      if (runs === undefined || runs[1] === capacity) this.addSegment(segments, row, rowCount, batch, passes);
      else {
        for (let part = row; part < row + rowCount; part += capacity)
          for (let at = 0; at < runs.length; at += 2)
            this.addSegment(segments, part + runs[at], runs[at + 1], batch, passes);
      }
    }
  }

  private addSegment(segments: Records, row: number, rowCount: number, batch: number, passes: number): void {
    const { mostRows } = this;
    const at = segments.extend(Segment.length);
    segments.words[at + Segment.row] = row;
    segments.words[at + Segment.rowCount] = rowCount;
    segments.words[at + Segment.batch] = batch;
    segments.words[at + Segment.passes] = passes;
    this.rowsEnd = Math.max(this.rowsEnd, row + rowCount);
    mostRows.shadow += rowCount;
    if (passes & PassBit.opaque) mostRows.opaque += rowCount;
    if (passes & PassBit.blended) mostRows.blended += rowCount;
  }

  private resolve({ materials, loadedMaterials }: ModelProxy, mesh: ProxyMesh): Drawn {
    const material = this.materials.get(materials[mesh.material]);
    if (mesh.drawn?.material === material) return mesh.drawn;
    const { program, doubleSided, unlit, asLoaded } = material;
    const { topology, attributes } = mesh;
    const blended = asLoaded === loadedMaterials[mesh.material] ? mesh.alphaMode : 'mixed';
    const alphaMode = material.alphaMode === 'blend' ? blended : material.alphaMode;
    // A triangle has a normal of its own; a line or a point has none.
    const isLit = !unlit && (topology === 'triangle-list' || (attributes & Attribute.normal) !== 0);
    const kind = this.pipelines.kindOf({ program, isLit, alphaMode, doubleSided, topology, attributes });
    mesh.drawn = { material, kind };
    return mesh.drawn;
  }

  private addBatch(
    batches: Records,
    mesh: ProxyMesh,
    { material, kind }: Drawn,
    { vertices }: PageProxy,
  ): void {
    const at = batches.extend(Batch.length);
    const { words } = batches;
    this.starts.set(mesh, at);
    const isDeformed = mesh.shape === 'deformed';
    const hasWideIndices = mesh.indexFormat === 'uint32';
    words[at + Batch.state] = this.pipelines.stateOf(kind, isDeformed ? vertices.deform : 'none');
    words[at + Batch.material] = material.group;
    words[at + Batch.alphaOffset] = alphaRuleOffset(kind.alphaMode);
    words[at + Batch.deformGroup] = isDeformed ? vertices.group : 0;
    words[at + Batch.shapeBuffer] = mesh.shape === 'own' ? vertices.buffer : mesh.buffer;
    words[at + Batch.shapeOffset] = mesh.shapeOffset;
    words[at + Batch.buffer] = mesh.buffer;
    words[at + Batch.surfaceOffset] = mesh.attributes & SURFACE_ATTRIBUTES ? mesh.surfaceOffset : -1;
    words[at + Batch.hasWideIndices] = Number(hasWideIndices);
    words[at + Batch.firstIndex] = mesh.indexOffset >>> (hasWideIndices ? 2 : 1);
    words[at + Batch.indexCount] = mesh.indexCount;
  }
}
