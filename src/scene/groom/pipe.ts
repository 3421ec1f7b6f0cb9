// The Groom pipe. It bakes each groom's sway, and for each frame skins the triangles under its strands and
// builds the strands on them. A change of level also changes what the render thread draws, so that stays there.
import { BufferUsage, defineCommand, definePipe, defineResource, device, heap, t } from '../../core.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { packType } from '../packs.js';
import { renderSceneOf } from '../render/render-scene.js';
import { bakeSway, buildStrands, STRAND_FLOATS, SWAY_FLOATS, strandIndices } from './strands.js';

/** Three positions. */
const TRIANGLE_FLOATS = 9;

export const groomStrands = defineResource({
  name: 'GroomStrands',
  pipe: definePipe('Groom'),
  fields: {
    vertices: t.buffer,
    roots: packType,
    scratchBytes: t.u32,
    weights: t.block(Float32Array),
    sway: t.block(Float32Array),
  },
  init: {
    /** `roots` is a skin source of each strand's triangle, and `weights` where on it the strand stands. */
    args: { roots: packType, scratchBytes: t.u32, weights: t.float32Array, sway: t.f64 },
    run(row, { roots, scratchBytes, weights, sway }) {
      row.roots = roots;
      row.scratchBytes = scratchBytes;
      row.weights = heap.from(weights);
      row.sway = heap.allocate(Float32Array, SWAY_FLOATS);
      bakeSway(heap.view(row.sway), sway);
      const size = (weights.length / 2) * STRAND_FLOATS * 4;
      row.vertices = device.createBuffer({
        label: 'groom vertices',
        size,
        usage: BufferUsage.VERTEX | BufferUsage.COPY_DST,
      });
    },
  },
  update: {
    args: {
      deformation: t.float32Array,
      count: t.u32,
      length: t.f64,
      width: t.f64,
      droop: t.vec3,
      phase: t.f64,
    },
    run(row, args, rhi) {
      const { run, floats } = kernels();
      const weights = heap.view(row.weights);
      // The kernel stores one float past the last vertex.
      const length = (weights.length / 2) * TRIANGLE_FLOATS + 1;
      const upload = rhi.beginUpload(row.vertices, 0, Float32Array, args.count * STRAND_FLOATS);
      kernels().withScratch(length * 4 + row.scratchBytes, (triangles) => {
        run.deform(addressOf(row.roots), args.deformation.byteOffset, triangles, triangles + length * 4);
        buildStrands(args, floats.subarray(triangles / 4), weights, heap.view(row.sway), heap.view(upload));
      });
      rhi.endUpload(upload);
    },
  },
  release(row) {
    for (const block of [row.weights, row.sway]) if (block) heap.free(block);
    if (row.vertices) device.release(row.vertices);
  },
});

export const setGroomLevel = defineCommand({
  name: 'SetGroomLevel',
  args: { scene: t.u32, model: t.u32, level: t.u32, strands: t.u32 },
  needs: 'immediate',
  run({ scene, model, level, strands }, immediate) {
    const renderScene = renderSceneOf(scene);
    const [mesh] = renderScene.model(model).meshes;
    const indices = strandIndices(level, strands);
    immediate.writeBuffer(mesh.buffer, 0, indices);
    mesh.indexCount = indices.length;
    renderScene.isReshaped = true;
  },
});
