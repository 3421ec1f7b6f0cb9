import { BufferUsage, device, heap, t } from 'renderpipe';
import {
  componentMesh,
  defineComponent,
  posedSurface,
  writeAttributes,
  writeIndices,
  writeVertices,
} from 'renderpipe/scene';

export const QUAD = [0, 1, 2, 0, 2, 3];
export const EVERYWHERE = { min: [-100, -100, -1], max: [100, 100, 1] };
const square = (x, y) => [x, y, 0, x + 1, y, 0, x + 1, y + 1, 0, x, y + 1, 0];

function failAt(fails, step) {
  if (fails === step) throw new Error(`no ${step}`);
}

/** A unit square at an anchor. */
export const tile = defineComponent({
  name: 'Tile',
  options: { at: 'anchor', color: t.vec3, material: 'material', layers: 'layers' },
  defaults: { color: [1, 0, 0] },
  create(host, { at, color, material, layers }) {
    const anchor = host.anchor(at);
    const mesh = host.addMesh({ vertexCount: 4, indices: QUAD, tint: color, material, layers });
    const members = { mesh, host };
    host.onRender((frame) => {
      anchor.follow();
      const [x, y] = anchor.position;
      members.seen = { ...frame, pixels: frame.pixelsPerUnit(EVERYWHERE) };
      mesh.set({ bounds: { min: [x, y, 0], max: [x + 1, y + 1, 0] } });
      host.update({ mesh, at: [x, y] });
    });
    return members;
  },
  update: {
    args: { mesh: componentMesh, at: t.vec2 },
    run: (_, { mesh, at }, rhi) => writeVertices(rhi, mesh, (out) => out.set(square(...at))),
  },
});

/** Its proxy writes all of its mesh: a square that walks right in each update, and is green and blue in turn. */
export const walker = defineComponent({
  name: 'Walker',
  fields: { x: t.u32 },
  init: { args: { x: t.u32 }, run: (row, args) => void Object.assign(row, args) },
  update: {
    args: { mesh: componentMesh, indices: t.uint32Array },
    run(row, { mesh, indices }, rhi) {
      const color = row.x % 2 ? [0, 0, 1, 1] : [0, 1, 0, 1];
      writeVertices(rhi, mesh, (out) => out.set(square(row.x++, 0)), 4);
      writeAttributes(
        rhi,
        mesh,
        (out) =>
          out.set(
            Array(4)
              .fill([0, 0, ...color])
              .flat(),
          ),
        4,
      );
      writeIndices(rhi, mesh, (out) => out.set(indices));
    },
  },
  create(host, { x, indices = QUAD }) {
    const mesh = host.addMesh({ vertexCount: 6, uvs: true, colors: true, bounds: EVERYWHERE });
    host.init({ x });
    host.onRender(() => host.update({ mesh, indices: Uint32Array.from(indices) }));
  },
});

/** A square at each of a surface's points, built by the proxy. */
export const cpuDots = defineComponent({
  name: 'CpuDots',
  options: { on: 'instance' },
  create(host, { on }) {
    const surface = host.cpuSurface(on, 1);
    const mesh = host.addMesh({ vertexCount: 4, indices: QUAD, tint: [0, 1, 0], margin: 1 });
    host.onRender(() => {
      mesh.set({ visible: surface.follow(), matrix: surface.matrix, bounds: surface.bounds });
      host.update({ mesh, surface });
    });
  },
  update: {
    args: { mesh: componentMesh, surface: posedSurface },
    run: (_, { mesh, surface }, rhi) =>
      surface.read(([x, y]) =>
        writeVertices(rhi, mesh, (out) => out.set(square(Math.floor(x), Math.floor(y)))),
      ),
  },
});

const squareAtPoint = (resources) =>
  resources.addComputeShader(
    'square at a point',
    `@group(0) @binding(0) var<storage, read> points: array<vec4f>;
    @group(0) @binding(1) var<storage, read_write> vertices: array<f32>;
    @compute @workgroup_size(4) fn computeMain(@builtin(local_invocation_index) i: u32) {
      vertices[i * 3u] = floor(points[0].x) + f32(i == 1u || i == 2u);
      vertices[i * 3u + 1u] = floor(points[0].y) + f32(i >= 2u);
    }`,
    ['read', 'write'],
  );

function bindSquare(host, points, mesh) {
  const { pipeline, layout } = host.shared(squareAtPoint);
  const entries = [points, mesh.vertices].map((buffer, binding) => ({ binding, buffer }));
  return { pipeline, group: host.keep(device.createBindGroup({ layout, entries })) };
}

const dispatchFields = { pipeline: t.computePipeline, group: t.bindGroup };

function dispatch(pass, { pipeline, group }) {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(1);
}

/** The same, built by a compute shader. */
export const gpuDots = defineComponent({
  name: 'GpuDots',
  options: { on: 'instance' },
  fields: dispatchFields,
  init: { args: dispatchFields, run: (row, args) => void Object.assign(row, args) },
  compute: dispatch,
  create(host, { on }) {
    const surface = host.gpuSurface(on, 1);
    const mesh = host.addMesh({ vertexCount: 4, indices: QUAD, tint: [0, 1, 0], margin: 1 });
    host.init(bindSquare(host, surface.points, mesh));
    host.onRender(() =>
      mesh.set({ visible: surface.follow(), matrix: surface.matrix, bounds: surface.bounds }),
    );
  },
});

const step = t.enum('none', 'create', 'init', 'onRender', 'update', 'compute', 'onRemove', 'release');

/** A white square that uses every step, and throws in the one that `fails` names. */
export const fragile = defineComponent({
  name: 'Fragile',
  fields: { ...dispatchFields, fails: step, block: t.block(Float32Array) },
  init: {
    args: { ...dispatchFields, fails: step },
    run(row, args) {
      Object.assign(row, args, { block: heap.allocate(Float32Array, 1000) });
      failAt(args.fails, 'init');
    },
  },
  update: {
    args: { mesh: componentMesh, fails: step },
    run(row, { mesh, fails }, rhi) {
      row.fails = fails;
      // It is left open by a failure, which poisons the vertices.
      const upload = rhi.beginUpload(mesh.vertices, 0, Float32Array, 12);
      failAt(fails, 'update');
      rhi.endUpload(upload);
    },
  },
  compute(pass, row) {
    failAt(row.fails, 'compute');
    dispatch(pass, row);
  },
  release(row) {
    heap.free(row.block);
    failAt(row.fails, 'release');
  },
  create(host, { x, fails = 'none' }) {
    const members = { fails };
    const mesh = host.addMesh({ vertexCount: 4, indices: QUAD, bounds: EVERYWHERE });
    const points = host.keep(
      device.createBuffer({ usage: BufferUsage.STORAGE, contents: Float32Array.of(x, 0, 0, 0) }),
    );
    host.init({ ...bindSquare(host, points, mesh), fails });
    host.onRender(() => {
      failAt(members.fails, 'onRender');
      host.update({ mesh, fails: members.fails });
    });
    host.onRemove(() => failAt(members.fails, 'onRemove'));
    failAt(fails, 'create');
    return members;
  },
});

/** Runs a test's own `create`. */
export const anything = defineComponent({ name: 'Anything', create: (host, create) => create(host) });
