// A groom: the game thread follows the instance and chooses the level of detail. The Groom pipe bakes the sway, and for
// each frame skins the triangles under the strands and builds the strands on them.
import { definePipe, heap, KnownKeys, t } from '../../../core.js';
import {
  componentMesh,
  defineComponent,
  type Instance,
  posedSurface,
  type SharedResources,
  standardMaterial,
  writeVertices,
} from '../../components/index.js';
import type { Groom, GroomOptions } from '../api.js';
import { checkCount, checkNotNegative, checkPositive, checkVector } from '../checks.js';
import {
  bakeSway,
  buildStrands,
  LEVELS,
  STRAND_VERTICES,
  SWAY_FLOATS,
  SWAY_SECONDS,
  strandColors,
  strandIndices,
  strandsAt,
} from './strands.js';

const MAX_STRANDS = 100_000;
/** Strands that are shorter than this on the screen drop a level, and another at each halving. */
const FULL_DETAIL_PIXELS = 8;

const groomKeys = new KnownKeys<GroomOptions>({
  node: true,
  primitive: true,
  where: true,
  length: true,
  strands: true,
  width: true,
  color: true,
  droop: true,
  sway: true,
  material: true,
  layers: true,
});

const hair = (resources: SharedResources) => resources.addMaterial(standardMaterial, { roughness: 0.55 });

function levelFor(pixels: number): number {
  return Math.min(Math.max(Math.ceil(Math.log2(FULL_DETAIL_PIXELS / pixels)), 0), LEVELS - 1);
}

export const groom = defineComponent({
  name: 'GroomStrands',
  pipe: definePipe('Groom'),
  fields: { sway: t.block(Float32Array) },
  init: {
    args: { sway: t.f64 },
    run(row, { sway }) {
      row.sway = heap.allocate(Float32Array, SWAY_FLOATS);
      bakeSway(heap.view(row.sway), sway);
    },
  },
  update: {
    args: {
      mesh: componentMesh,
      roots: posedSurface,
      count: t.u32,
      length: t.f64,
      width: t.f64,
      droop: t.vec3,
      phase: t.f64,
    },
    run(row, args, rhi) {
      const build = (out: Float32Array): void =>
        args.roots.read((triangles, weights) =>
          buildStrands(args, triangles, weights, heap.view(row.sway), out),
        );
      writeVertices(rhi, args.mesh, build, args.count * STRAND_VERTICES);
    },
  },
  release(row) {
    if (row.sway) heap.free(row.sway);
  },
  create(host, { instance, options }: { instance: Instance; options: GroomOptions }): Omit<Groom, 'remove'> {
    groomKeys.check(options, 'addGroom()');
    const {
      length,
      strands = 500,
      width = length / 12,
      droop = 0.4,
      sway = 0.25,
      material,
      layers,
    } = options;
    const { node, primitive, where, color = material ? [1, 1, 1] : [0.2, 0.1, 0.04] } = options;
    checkPositive('length', length);
    checkPositive('width', width);
    checkNotNegative('sway', sway);
    checkNotNegative('droop', droop);
    const roots = host.cpuSurface(instance, checkCount('strands', strands, MAX_STRANDS), {
      node,
      primitive,
      where,
    });
    const mesh = host.addMesh({
      vertexCount: strands * STRAND_VERTICES,
      indices: strandIndices(0, strands),
      normals: true,
      colors: strandColors(strands),
      tint: checkVector('color', color),
      material: material ?? host.shared(hair),
      layers,
    });
    host.init({ sway });

    const members = { level: 0 };
    const { matrix } = roots;
    const bounds = { min: new Float64Array(3), max: new Float64Array(3) };
    const update = { mesh, roots, count: strands, length, width, droop: new Float32Array(3), phase: 0 };
    /** How far the world's axis reaches for a unit of the mesh. */
    const stretchAlong = (axis: number): number =>
      Math.hypot(matrix[axis], matrix[4 + axis], matrix[8 + axis]);
    host.onRender((frame) => {
      if (!roots.follow()) return mesh.set({ visible: false });
      const scale = stretchAlong(1) || 1;
      const level = levelFor(length * scale * frame.pixelsPerUnit(roots.bounds));
      if (level !== members.level) mesh.setIndices(strandIndices(level, strands));
      members.level = level;
      update.count = strandsAt(level, strands);
      // Fewer strands are wider, to cover as much.
      update.width = width * 1.6 ** level;
      update.phase = (((Math.round(frame.time * 1e6) / 1e6 / SWAY_SECONDS) % 1) + 1) % 1;
      for (let axis = 0; axis < 3; axis++) {
        // The second row of the matrix is the world's up as the mesh sees it.
        update.droop[axis] = (-droop * matrix[axis * 4 + 1]) / scale;
        const reach = (length + update.width) * stretchAlong(axis);
        bounds.min[axis] = roots.bounds.min[axis] - reach;
        bounds.max[axis] = roots.bounds.max[axis] + reach;
      }
      mesh.set({ visible: true, matrix, bounds, layers: layers ? undefined : roots.layers });
      host.update(update);
    });
    return members;
  },
});
