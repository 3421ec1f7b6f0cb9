// The scene's draw order, which is kept from frame to frame. It is worked out again only when a model, page or component
// comes or goes.
import { Attribute } from '../geometry/attributes.js';
import { PassBit } from '../kernels/constants.js';
import { Segment } from '../kernels/layouts.js';
import { Records } from '../records.js';
import { SharedArray } from '../shared-array.js';
import type { Pipelines } from './pipelines.js';
import { drawsTwice, type Mesh, type ModelProxy, type PageProxy, type ProxyMesh } from './proxies.js';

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
  length: 10,
} as const;

const SURFACE_ATTRIBUTES = Attribute.uv0 | Attribute.uv1 | Attribute.color;

function passesOf(mesh: Mesh): number {
  const { alphaMode } = mesh;
  const blended = PassBit.blended | (drawsTwice(mesh) ? PassBit.drawsTwice : 0);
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
  private readonly pipelines: Pipelines;

  constructor(pipelines: Pipelines) {
    this.pipelines = pipelines;
  }

  /** Call it only while the pipes are stopped, since it reads their tables. */
  build(models: Iterable<ModelProxy>): void {
    const [batches, segments] = [new Records(), new Records()];
    const { mostRows } = this;
    this.rowsEnd = mostRows.opaque = mostRows.blended = mostRows.shadow = 0;
    // A model with nothing opaque, such as a decal, goes last: there it wins a tie in depth with what it lies on.
    const isCutOut = ({ meshes }: ModelProxy): number =>
      Number(meshes.every(({ alphaMode }) => alphaMode !== 'opaque'));
    for (const { runs, pages } of [...models].sort((a, b) => isCutOut(a) - isCutOut(b))) {
      for (const { mesh, first, count } of runs) {
        const passes = passesOf(mesh);
        pages.forEach((page, index) => {
          // Pages differ only in their deformed vertices, so their other meshes can share a draw.
          if (index === 0 || mesh.shape !== 'shared') this.addBatch(batches, mesh, page);
          const [row, rowCount] = [page.row + first * page.capacity, count * page.capacity];
          const at = segments.extend(Segment.length);
          segments.words[at + Segment.row] = row;
          segments.words[at + Segment.rowCount] = rowCount;
          segments.words[at + Segment.batch] = batches.length / Batch.length - 1;
          segments.words[at + Segment.passes] = passes;
          this.rowsEnd = Math.max(this.rowsEnd, row + rowCount);
          mostRows.shadow += rowCount;
          if (passes & PassBit.opaque) mostRows.opaque += rowCount;
          if (passes & PassBit.blended) mostRows.blended += rowCount;
        });
      }
    }
    this.batches.reserve(batches.length).set(batches.used);
    this.segments.reserve(segments.length).set(segments.used);
    this.segmentCount = segments.length / Segment.length;
    this.revision++;
  }

  free(): void {
    this.batches.free();
    this.segments.free();
  }

  private addBatch(batches: Records, mesh: ProxyMesh, { vertices }: PageProxy): void {
    const at = batches.extend(Batch.length);
    const { words } = batches;
    const isDeformed = mesh.shape === 'deformed';
    const hasWideIndices = mesh.indexFormat === 'uint32';
    words[at + Batch.state] = this.pipelines.stateOf(mesh, isDeformed ? vertices.deform : 'none');
    words[at + Batch.material] = mesh.material;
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
