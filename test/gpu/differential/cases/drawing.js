// Draws and the state that they use. No edge passes through a pixel's centre, where coverage is undefined.
import { color, depthStencil, pattern, withSigns } from '../harness/kit.js';
import { cases, rowsFor, variants } from '../harness/tables.js';
import {
  COVER_VERTEX,
  cover,
  renderDescriptor,
  renderPipeline,
  SHAPES,
  sharedPipeline,
  vertexBuffer,
} from './shaders.js';

const SIZE = { size: [8, 8] };
const POINTS = Float32Array.of(
  0.3,
  0.4,
  4.2,
  0.7,
  0.8,
  4.3,
  5.3,
  3.6,
  1.2,
  7.7,
  7.6,
  7.2,
  6.7,
  0.3,
  7.8,
  5.3,
);
const shapes = (t, primitive) => sharedPipeline(t, { code: SHAPES, buffers: [vertexBuffer()], primitive });
const words = (t, ...values) => t.filled(Int32Array.of(...values));

function drawShapes(t, primitive, record, holds) {
  const target = t.texture(SIZE);
  t.render(target, (pass) => {
    pass.setPipeline(shapes(t, primitive));
    pass.setVertexBuffer(0, t.filled(POINTS));
    record(pass, t);
  });
  return t.readTexture(target, holds);
}

const primitives = variants(
  'primitives',
  (t, primitive) => drawShapes(t, primitive, (pass) => pass.draw(6)),
  {
    ...Object.fromEntries(
      ['point-list', 'line-list', 'line-strip', 'triangle-list', 'triangle-strip'].map((topology) => [
        `a ${topology} is drawn`,
        { topology },
      ]),
    ),
    'front faces are culled': { cullMode: 'front' },
    'back faces are culled': { cullMode: 'back' },
    'clockwise faces are the front': { frontFace: 'cw' },
  },
);

const restarts = variants(
  'primitives',
  (t, [stripIndexFormat, Indices]) =>
    drawShapes(t, { topology: 'triangle-strip', stripIndexFormat }, (pass) => {
      pass.setIndexBuffer(t.filled(Indices.of(0, 1, 2, -1, 3, 5, 6, 7)), stripIndexFormat);
      pass.drawIndexed(8);
    }),
  {
    'a strip restarts at 16 bits': ['uint16', Uint16Array],
    'a strip restarts at 32 bits': ['uint32', Uint32Array],
  },
);

const indexed = (record) => (pass, t) => {
  pass.setIndexBuffer(t.filled(Uint16Array.of(7, 7, 1, 2, 3, 3, 4, 5)), 'uint16', 4, 12);
  record(pass, t);
};
const DRAWS = {
  'takes a first vertex and a first instance': (pass) => pass.draw(3, 2, 2, 1),
  'reads a range of a vertex buffer': (pass, t) => {
    pass.setVertexBuffer(0, t.filled(POINTS), 16, 24);
    pass.setVertexBuffer(1, null);
    pass.draw(3);
  },
  'reads a range of an index buffer': indexed((pass) => pass.drawIndexed(6)),
  'takes a first index and a negative base vertex': indexed((pass) => pass.drawIndexed(3, 2, 3, -2, 1)),
  'takes its arguments from a buffer': (pass, t) => pass.drawIndirect(words(t, 9, 3, 2, 1, 2), 4),
  'takes indexed arguments from a buffer': indexed((pass, t) =>
    pass.drawIndexedIndirect(words(t, 9, 3, 2, 3, 1, 1), 4),
  ),
};
const draws = variants('a draw', (t, record) => drawShapes(t, undefined, record), DRAWS);
const bundled = variants(
  'a draw in a bundle',
  (t, record) => {
    const bundle = t.bundle((encoder) => {
      encoder.setPipeline(shapes(t));
      encoder.setVertexBuffer(0, t.filled(POINTS));
      record(encoder, t);
    });
    return drawShapes(t, undefined, (pass) => pass.executeBundles([bundle]));
  },
  DRAWS,
);

const after =
  (method, ...args) =>
  (pass) => {
    pass[method](...args);
    pass.draw(6);
  };
const regions = variants('a draw', (t, record) => drawShapes(t, undefined, record), {
  'is scaled to the viewport': after('setViewport', 2, 1, 4, 6, 0, 1),
  'is clipped when the viewport is partly outside': after('setViewport', -3, -2, 16, 16, 0, 1),
  'is clipped to the scissor': after('setScissorRect', 1, 2, 5, 3),
});
const nothing = variants('nothing is drawn', (t, record) => drawShapes(t, undefined, record, 'zeros'), {
  'in a viewport without width': after('setViewport', 2, 1, 0, 6, 0, 1),
  'in a viewport without height': after('setViewport', 2, 1, 4, 0, 0, 1),
  'in an empty scissor': after('setScissorRect', 8, 8, 0, 0),
  'for no vertices': (pass) => pass.draw(0),
  'for no instances': (pass) => pass.draw(3, 0),
  'for no indices of an empty index buffer': (pass, t) => {
    pass.setIndexBuffer(t.buffer(0), 'uint32');
    pass.drawIndexed(0);
  },
});

const sizes = (types, counts) => types.flatMap((type) => counts.map((count) => type + count));
const VERTEX_FORMATS = {
  u32: [...sizes(['uint8', 'uint16'], ['', 'x2', 'x4']), ...sizes(['uint32'], ['', 'x2', 'x3', 'x4'])],
  i32: [...sizes(['sint8', 'sint16'], ['', 'x2', 'x4']), ...sizes(['sint32'], ['', 'x2', 'x3', 'x4'])],
  f32: [...sizes(['float16'], ['', 'x2', 'x4']), ...sizes(['float32'], ['', 'x2', 'x3', 'x4'])],
  unorm: [...sizes(['unorm8', 'unorm16'], ['', 'x2', 'x4']), 'unorm10-10-10-2', 'unorm8x4-bgra'],
  snorm: sizes(['snorm8', 'snorm16'], ['', 'x2', 'x4']),
};
const vertexFormats = variants(
  'vertex formats',
  (t, kind) => {
    const formats = VERTEX_FORMATS[kind];
    const scalar = kind.endsWith('32') ? kind : 'f32';
    // Each instance is a point that shows one attribute, so one pipeline covers a family of formats.
    const code = `struct Out { @builtin(position) position: vec4f, @location(0) @interpolate(flat) value: vec4<${scalar}> }
      @vertex fn vs(@builtin(instance_index) i: u32, ${formats.map((_, n) => `@location(${n}) a${n}: vec4<${scalar}>`)}) -> Out {
        var all = array(${formats.map((_, n) => `a${n}`)});
        return Out(vec4f((f32(i) + 0.5) / 8 - 1, 0, 0, 1), all[i]);
      }
      @fragment fn fs(in: Out) -> @location(0) vec4u { return bitcast<vec4u>(in.value); }`;
    const attributes = formats.map((format, shaderLocation) => ({
      format,
      shaderLocation,
      offset: shaderLocation * 4,
    }));
    const target = t.texture({ format: 'rgba32uint', size: [16, 1] });
    t.render(target, (pass) => {
      pass.setPipeline(
        renderPipeline(t, {
          code,
          target: { format: 'rgba32uint' },
          buffers: [{ arrayStride: 64, attributes }],
          primitive: { topology: 'point-list' },
        }),
      );
      pass.setVertexBuffer(0, t.filled(withSigns(pattern(128))));
      pass.draw(1, formats.length, 1);
    });
    return t.readTexture(target);
  },
  rowsFor(Object.keys(VERTEX_FORMATS), (kind) => `every ${kind} format is read`),
);

const blend = (srcFactor, dstFactor, operation) => ({ srcFactor, dstFactor, operation });
const blending = variants(
  'blending',
  (t, [colorPart, alpha, more, constant = [0.25, 0.5, 0.75, 0.125]]) => {
    const target = t.filledTexture({ format: more?.format });
    t.render({ colorAttachments: [color(target, { loadOp: 'load' })] }, (pass) => {
      if (constant) pass.setBlendConstant(constant);
      cover(pass, sharedPipeline(t, { target: { blend: { color: colorPart, alpha }, ...more } }));
    });
    return t.readTexture(target);
  },
  {
    'goes by the alpha of the source': [blend('src-alpha', 'one-minus-src-alpha'), {}],
    'goes by the alpha of the target': [
      blend('dst-alpha', 'one-minus-dst-alpha', 'subtract'),
      blend('zero', 'one'),
    ],
    'goes by colours': [blend('dst', 'one-minus-src'), blend('src', 'one-minus-dst', 'reverse-subtract')],
    'takes the least and the greatest': [blend('one', 'one', 'min'), blend('one', 'one', 'max')],
    'takes a constant': [blend('constant', 'one-minus-constant'), blend('src-alpha-saturated', 'constant')],
    'takes a dictionary as its constant': [blend('constant', 'one'), {}, {}, { r: 0.5, g: 0, b: 0.25, a: 1 }],
    'has a constant of zero at first': [blend('constant', 'one'), {}, {}, null],
    'keeps the channels outside the write mask': [{}, {}, { writeMask: 5 }],
    'works on 32-bit floats': [blend('src', 'one'), {}, { format: 'rgba32float' }],
  },
);

const depths = variants(
  'depth',
  async (t, { viewport = [0, 1], ...state }) => {
    const [target, depth] = [t.texture(), t.texture({ format: state.format ?? 'depth32float' })];
    const pipeline = sharedPipeline(t, {
      depthStencil: { format: depth.format, depthWriteEnabled: true, depthCompare: 'always', ...state },
    });
    t.render(
      {
        colorAttachments: [color(target, { clearValue: [0, 0, 0, 1] })],
        depthStencilAttachment: depthStencil(depth, { depthClearValue: 0.625 }),
      },
      (pass) => {
        for (const column of [0, 1, 2]) {
          pass.setViewport(column, 0, 1, 4, ...viewport);
          cover(pass, pipeline, column);
        }
      },
    );
    await t.readTexture(target);
    if (depth.format !== 'depth24plus') await t.readTexture(depth);
  },
  {
    ...Object.fromEntries(
      ['never', 'less', 'equal', 'less-equal', 'greater', 'not-equal', 'greater-equal'].map(
        (depthCompare) => [`is tested with ${depthCompare}`, { depthCompare }],
      ),
    ),
    'is not written unless asked': { depthWriteEnabled: false, depthCompare: 'less' },
    'is scaled to the range of the viewport': { viewport: [0.25, 0.5] },
    'is biased': { format: 'depth16unorm', depthBias: 100 },
    'has a clamped bias': { depthBias: 1 << 22, depthBiasClamp: 0.03125 },
    'is tested in depth24plus': { format: 'depth24plus', depthCompare: 'less' },
  },
);

const faces = (face) => ({ stencilFront: face, stencilBack: face });
const stencils = variants(
  'stencil',
  async (t, { reference = 0x35, ...state }) => {
    const [target, stencil] = [t.texture(SIZE), t.texture({ ...SIZE, format: 'stencil8' })];
    const values = Uint8Array.from({ length: 64 }, (_, index) => [0, 0x35, 255, 0x45, 0x12][index % 5]);
    t.queue.writeTexture({ texture: stencil }, values, { bytesPerRow: 8 }, [8, 8]);
    t.render(
      {
        colorAttachments: [color(target)],
        depthStencilAttachment: depthStencil(stencil, { stencilLoadOp: 'load' }),
      },
      (pass) => {
        pass.setPipeline(
          sharedPipeline(t, {
            code: SHAPES,
            buffers: [vertexBuffer()],
            depthStencil: { format: 'stencil8', ...state },
          }),
        );
        pass.setVertexBuffer(0, t.filled(POINTS));
        if (reference !== null) pass.setStencilReference(reference);
        pass.draw(6);
      },
    );
    await t.readTexture(target);
    await t.readTexture(stencil);
  },
  {
    'is clamped, by face': {
      stencilFront: { passOp: 'increment-clamp' },
      stencilBack: { passOp: 'decrement-clamp' },
    },
    'wraps, by face': {
      stencilFront: { passOp: 'decrement-wrap' },
      stencilBack: { passOp: 'increment-wrap' },
    },
    'has operations for passing and failing': faces({ compare: 'less', passOp: 'zero', failOp: 'invert' }),
    'is masked': {
      ...faces({ compare: 'equal', failOp: 'replace' }),
      stencilReadMask: 15,
      stencilWriteMask: 0x3c,
    },
    'takes the low bits of a reference over 255': {
      ...faces({ compare: 'equal', failOp: 'replace' }),
      reference: 0x1235,
    },
    'has a reference of zero at first': {
      ...faces({ compare: 'equal', failOp: 'replace' }),
      reference: null,
    },
  },
);

async function drawOnce(t, pipeline, record) {
  const target = t.texture(SIZE);
  t.render(target, (pass) => {
    record?.(pass);
    cover(pass, pipeline);
  });
  await t.readTexture(target);
}
const fragment = (body, more = '') =>
  `${COVER_VERTEX} ${more} @fragment fn fs(in: Varyings) -> @location(0) vec4f { ${body} }`;

const others = cases('drawing', {
  'without its feature, an indirect draw with a first instance draws nothing': async ({ plain }) => {
    for (const [first, holds] of [
      [0, 'data'],
      [1, 'zeros'],
    ]) {
      await drawShapes(plain, undefined, (pass) => pass.drawIndirect(words(plain, 3, 1, 0, first), 0), holds);
    }
  },
  'a fragment knows its position, and can be discarded': (t) =>
    drawOnce(
      t,
      renderPipeline(t, {
        code: fragment(
          'if (in.position.x < 2) { discard; } return vec4f(in.position.xyz / 8, dpdy(in.position.y));',
        ),
      }),
    ),
  'constants reach the fragment stage': (t) =>
    drawOnce(
      t,
      renderPipeline(t, {
        code: fragment('return vec4f(tint);', 'override tint: f32;'),
        fragment: { constants: { tint: 0.25 } },
      }),
    ),
  'an asynchronous pipeline draws': async (t) =>
    drawOnce(t, await t.device.createRenderPipelineAsync(renderDescriptor(t))),
  'a fragment shader writes to a storage buffer': async (t) => {
    const pipeline = renderPipeline(t, {
      code: fragment(
        'atomicAdd(&count, 1); return in.color;',
        '@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;',
      ),
    });
    const buffer = t.buffer(4);
    await drawOnce(t, pipeline, (pass) => pass.setBindGroup(0, t.group(pipeline, { buffer })));
    await t.readBuffer(buffer);
  },
  'clip distances cut a triangle': (t) =>
    drawOnce(
      t,
      renderPipeline(t, {
        code: `enable clip_distances;
      struct Out { @builtin(position) position: vec4f, @builtin(clip_distances) clip: array<f32, 1> }
      @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {
        let corner = vec2f(f32(i & 1), f32(i >> 1)) * 4 - 1;
        return Out(vec4f(corner, 0, 1), array(corner.y - 0.25));
      }
      @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }`,
      }),
    ),
  'vertex buffers step by instance, have gaps between their slots, and may have no stride': (t) => {
    const code = SHAPES.replace(
      'at: vec2f,',
      'corner: vec2f, @location(3) shift: vec2f, @location(5) fixed: vec2f,',
    ).replace('return Varyings', 'let at = corner + shift + fixed; return Varyings');
    const buffers = [
      vertexBuffer(),
      null,
      vertexBuffer('float32x2', { stepMode: 'instance' }, { shaderLocation: 3 }),
      vertexBuffer('float32x2', { arrayStride: 0 }, { shaderLocation: 5 }),
    ];
    return drawShapes(t, undefined, (pass) => {
      pass.setVertexBuffer(2, t.filled(Float32Array.of(9, 9, 0, 0, 1, 3)));
      pass.setVertexBuffer(3, t.filled(Float32Array.of(0, 1)));
      pass.setPipeline(renderPipeline(t, { code, buffers }));
      pass.draw(3, 2, 0, 1);
    });
  },
  'a bundle runs many times, under the viewport of the pass, with the latest vertices': async (t) => {
    const vertices = t.buffer(64);
    const bundle = t.bundle((encoder) => {
      encoder.setPipeline(shapes(t));
      encoder.setVertexBuffer(0, vertices);
      encoder.draw(3);
    });
    for (const first of [0, 6]) {
      t.queue.writeBuffer(vertices, 0, POINTS, first);
      await drawShapes(t, undefined, (pass) => {
        pass.executeBundles([bundle, t.bundle()]);
        pass.setViewport(4, 4, 4, 4, 0, 1);
        pass.executeBundles([bundle]);
        pass.setScissorRect(5, 5, 1, 1);
        cover(pass, sharedPipeline(t));
      });
    }
  },
});

export default [
  primitives,
  restarts,
  draws,
  bundled,
  regions,
  nothing,
  vertexFormats,
  blending,
  depths,
  stencils,
  others,
];
