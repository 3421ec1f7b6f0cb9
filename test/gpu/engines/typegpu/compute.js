import tgpu, { d } from 'typegpu';

const COUNT = 64;
const Item = d.struct({ id: d.u32, cell: d.vec3i, range: d.vec2u });
const Items = d.arrayOf(Item, COUNT);

const items = () =>
  Array.from({ length: COUNT }, (_, id) => ({
    id,
    cell: d.vec3i(id, -id, 7 - id),
    range: d.vec2u(id, id * id),
  }));
const flatten = (list) => list.flatMap(({ id, cell, range }) => [id, ...cell, ...range]);

/** Initial contents, a patch, a copy and a clear, of structs with padding. */
async function buffers(root) {
  const source = root.createBuffer(Items, items());
  const copy = root.createBuffer(Items);
  source.patch({ 5: { cell: d.vec3i(-1, -2, -3) } });
  copy.copyFrom(source);
  source.clear();
  const patched = items();
  patched[5].cell = d.vec3i(-1, -2, -3);
  return {
    integers: flatten([...(await copy.read()), ...(await source.read())]),
    expected: [...flatten(patched), ...flatten(patched).fill(0)],
  };
}

/** A bind group of the scene's own, beside the one that TypeGPU makes for `shift` and `total`. */
async function compute(root) {
  const layout = tgpu.bindGroupLayout({ items: { storage: Items, access: 'mutable' } });
  const buffer = root.createBuffer(Items, items()).$usage('storage');
  const shift = root.createUniform(d.vec3i);
  const total = root.createMutable(d.atomic(d.u32));
  const move = tgpu.computeFn({ in: { id: d.builtin.globalInvocationId }, workgroupSize: [16] })`{
    let item = &layout.$.items[in.id.x];
    (*item).cell = (*item).cell * 2 + shift;
    (*item).range = (*item).range.yx;
    atomicAdd(&total, (*item).id);
  }`.$uses({ layout, shift, total });
  const pipeline = root
    .createComputePipeline({ compute: move })
    .with(root.createBindGroup(layout, { items: buffer }));

  const moved = items();
  for (const offset of [d.vec3i(1, -20, 300), d.vec3i(-4, 5, -6)]) {
    shift.write(offset);
    pipeline.dispatchWorkgroups(COUNT / 16);
    for (const item of moved) {
      item.cell = [...item.cell].map((value, axis) => value * 2 + offset[axis]);
      item.range = [...item.range].reverse();
    }
  }
  return {
    integers: [...flatten(await buffer.read()), await total.read()],
    expected: [...flatten(moved), COUNT * (COUNT - 1)],
  };
}

export const computeScenes = { buffers, compute };
