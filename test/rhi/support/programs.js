// Programs of passes, copies and dispatches, each with two meanings: commands for the RHI, and plain loops.
import {
  BufferUsage,
  defineDrawLoop,
  defineTask,
  device,
  heap,
  launch,
  ShaderStage,
  TextureUsage,
  t,
} from 'renderpipe';

export const BUFFERS = 4;
export const TEXTURES = 3;
/** In each buffer, and in each 8x8 texture. */
export const WORDS = 64;

const wgsl = `
@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(1) @binding(0) var image: texture_2d<u32>;
@group(1) @binding(1) var<storage, read_write> mixed: array<u32>;

@compute @workgroup_size(${WORDS})
fn blend(@builtin(local_invocation_index) i: u32) {
  mixed[i] = mixed[i] * 31u + source[(i + 7u) % ${WORDS}u];
}

struct Point { @builtin(position) position: vec4f, @location(0) @interpolate(flat) item: u32 }

@vertex
fn place(@builtin(vertex_index) corner: u32, @builtin(instance_index) item: u32) -> Point {
  let texel = (item * item) % ${WORDS}u;
  let at = vec2f(f32(texel % 8u), f32(texel / 8u)) + 1.4 * vec2f(f32(corner & 1u), f32(corner >> 1u));
  return Point(vec4f(at.x / 4.0 - 1.0, 1.0 - at.y / 4.0, 0.0, 1.0), item);
}

@fragment
fn paint(point: Point) -> @location(0) u32 {
  return source[point.item % ${WORDS}u] + textureLoad(image, vec2u(point.item % 8u, 3u), 0).x + point.item;
}`;

const firstWords = (seed) =>
  Uint32Array.from({ length: WORDS }, (_, word) => Math.imul(seed + word, 2654435761));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export function createPipelines() {
  const { FRAGMENT, COMPUTE } = ShaderStage;
  const layoutOf = (entry) =>
    device.createBindGroupLayout({ entries: [{ binding: 0, visibility: FRAGMENT | COMPUTE, ...entry }] });
  const sourceLayout = layoutOf({ buffer: { type: 'read-only-storage' } });
  const imageLayout = layoutOf({ texture: { sampleType: 'uint' } });
  const mixedLayout = layoutOf({ binding: 1, buffer: { type: 'storage' } });
  const module = device.createShader({ wgsl });
  return {
    sourceLayout,
    imageLayout,
    mixedLayout,
    module,
    blend: device.createComputePipeline({
      layout: [sourceLayout, mixedLayout],
      compute: { module, entryPoint: 'blend' },
    }),
    paint: device.createRenderPipeline({
      layout: [sourceLayout, imageLayout],
      vertex: { module, entryPoint: 'place' },
      fragment: { module, entryPoint: 'paint', targets: [{ format: 'r32uint' }] },
    }),
  };
}

export function createMemory({ sourceLayout, imageLayout, mixedLayout }) {
  const { COPY_SRC, COPY_DST, TEXTURE_BINDING, RENDER_ATTACHMENT } = TextureUsage;
  const buffers = times(BUFFERS, (seed) =>
    device.createBuffer({
      contents: firstWords(seed),
      usage: BufferUsage.COPY_SRC | BufferUsage.COPY_DST | BufferUsage.STORAGE,
    }),
  );
  const textures = times(TEXTURES, (seed) =>
    device.createTexture({
      size: [8, 8],
      format: 'r32uint',
      contents: firstWords(100 + seed),
      usage: COPY_SRC | COPY_DST | TEXTURE_BINDING | RENDER_ATTACHMENT,
    }),
  );
  const group = (layout, entry) => device.createBindGroup({ layout, entries: [{ binding: 0, ...entry }] });
  return {
    buffers,
    textures,
    sources: buffers.map((buffer) => group(sourceLayout, { buffer })),
    targets: buffers.map((buffer) => group(mixedLayout, { binding: 1, buffer })),
    images: textures.map((texture) => group(imageLayout, { texture })),
  };
}

export const createModel = () => ({
  buffers: times(BUFFERS, firstWords),
  textures: times(TEXTURES, (seed) => firstWords(100 + seed)),
});

function paintRange(draws, { pipeline, source, image, seed }, begin, end) {
  draws.setPipeline(pipeline);
  draws.setBindGroup(0, source);
  draws.setBindGroup(1, image);
  for (let item = begin; item < end; item++) draws.draw(3, 1, 0, seed + item);
}

const paintLoop = defineDrawLoop({
  name: 'Paint',
  args: { pipeline: t.renderPipeline, source: t.bindGroup, image: t.bindGroup, seed: t.u32 },
  run: paintRange,
});

const fillUpload = defineTask({
  name: 'Fill upload',
  args: { block: t.block(Uint32Array), seed: t.u32 },
  run: ({ block, seed }) => heap.view(block).set(firstWords(seed).subarray(0, heap.view(block).length)),
});

/** `a` and `b` are different buffers, `p` and `q` different textures; `at` and `count` are a range of words. */
export const operations = {
  write: {
    record: (list, { buffers }, { a, at, count, seed }) =>
      list.writeBuffer(buffers[a], at * 4, firstWords(seed).subarray(0, count)),
    model: ({ buffers }, { a, at, count, seed }) => buffers[a].set(firstWords(seed).subarray(0, count), at),
  },
  upload: {
    record(list, { buffers }, { a, at, count, seed }) {
      const block = list.beginUpload(buffers[a], at * 4, Uint32Array, count);
      list.endUpload(block, launch(fillUpload, { block, seed }));
    },
    model: (memory, operation) => operations.write.model(memory, operation),
  },
  clear: {
    record: (list, { buffers }, { a, at, count }) => list.clearBuffer(buffers[a], at * 4, count * 4),
    model: ({ buffers }, { a, at, count }) => buffers[a].fill(0, at, at + count),
  },
  copy: {
    record: (list, { buffers }, { a, b, at, count }) =>
      list.copyBufferToBuffer(buffers[b], 0, buffers[a], at * 4, count * 4),
    model: ({ buffers }, { a, b, at, count }) => buffers[a].set(buffers[b].subarray(0, count), at),
  },
  toTexture: {
    record: (list, { buffers, textures }, { a, p }) => list.copyBufferToTexture(buffers[a], 0, textures[p]),
    model: ({ buffers, textures }, { a, p }) => textures[p].set(buffers[a]),
  },
  toBuffer: {
    record: (list, { buffers, textures }, { a, p }) => list.copyTextureToBuffer(textures[p], buffers[a], 0),
    model: ({ buffers, textures }, { a, p }) => buffers[a].set(textures[p]),
  },
  copyRows: {
    record: (list, { textures }, { p, q }) =>
      list.copyTextureToTexture(textures[q], textures[p], { size: [8, 2] }, { origin: [0, 3] }),
    model: ({ textures }, { p, q }) => textures[p].set(textures[q].subarray(0, 16), 24),
  },
  dispatch: {
    record(list, { blend, sources, targets }, { a, b }) {
      const pass = list.beginComputePass();
      pass.setPipeline(blend);
      pass.setBindGroup(0, sources[b]);
      pass.setBindGroup(1, targets[a]);
      pass.dispatchWorkgroups(1);
      pass.end();
    },
    model({ buffers }, { a, b }) {
      for (let i = 0; i < WORDS; i++)
        buffers[a][i] = Math.imul(buffers[a][i], 31) + buffers[b][(i + 7) % WORDS];
    },
  },
  pass: {
    record(list, { paint, textures, sources, images }, { a, p, q, count, seed }) {
      const pass = list.beginRenderPass({ colorAttachments: [{ texture: textures[p] }] });
      const args = { pipeline: paint, source: sources[a], image: images[q], seed };
      if (seed % 2) pass.drawParallel(paintLoop, count, args);
      else paintRange(pass, args, 0, count);
      pass.end();
    },
    // Squares come round again soon, so many draws land on one texel and their order shows.
    model({ buffers, textures }, { a, p, q, count, seed }) {
      for (let item = seed; item < seed + count; item++) {
        textures[p][(item * item) % WORDS] = buffers[a][item % WORDS] + textures[q][24 + (item % 8)] + item;
      }
    },
  },
};

export function recordAll(list, resources, program) {
  for (const operation of program) operations[operation.name].record(list, resources, operation);
}
