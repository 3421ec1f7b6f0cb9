import { device, TextureUsage, t } from 'renderpipe';
import { definePass, viewWgsl } from 'renderpipe/scene';

export const POINTS = ['afterOpaque', 'beforeToneMapping', 'afterToneMapping', 'overlay'];

/** For each point, a pass that moves each channel to the next: red becomes green. */
export const rotate = Object.fromEntries(
  POINTS.map((at) => [
    at,
    definePass({ name: `Rotate ${at}`, at, fragment: 'return sampleColor(in.uv).brga;' }),
  ]),
);

export const paint = definePass({
  name: 'Paint',
  at: 'overlay',
  parameters: { color: t.vec4, column: t.u32, isOn: t.bool, image: t.texture },
  defaults: { color: [1, 1, 1, 1], isOn: true },
  fragment: `if (parameters.isOn && u32(in.pixel.x) == parameters.column) { return parameters.color * sampleImage(in.uv); }
    return sampleColor(in.uv);`,
});

/** Red is the distance over 20, and green and blue the position's x and y over 4. */
export const measure = definePass({
  name: 'Measure',
  at: 'overlay',
  fragment:
    'return vec4f(min(distanceAt(in.uv) / 20.0, 1.0), positionAt(in.uv).xy / 4.0 * sign(depthAt(in.uv)), 1.0);',
});

export const showLight = definePass({
  name: 'Show light',
  at: 'afterToneMapping',
  fragment: 'return vec4f(sampleLight(in.uv).rgb / 8.0, 1.0);',
});

/** A green rectangle in the world, drawn with a pipeline of its own against the scene's depth. */
export const wall = definePass({
  name: 'Wall',
  at: 'afterOpaque',
  init: () => ({ pipelines: new Map() }),
  build(frame, _, { pipelines }) {
    const { samples, colorFormat: format } = frame;
    if (!pipelines.has(samples)) {
      const module = device.createShader({
        wgsl: `${viewWgsl} @group(0) @binding(0) var<uniform> view: View;
          @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return view.clipFromRelative * vec4f(vec3f(f32(i & 1u) * 3.0, f32(i >> 1u), 0.0) - view.eye, 1.0);
          }
          @fragment fn green() -> @location(0) vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }`,
      });
      const pipeline = device.createRenderPipeline({
        layout: 'auto',
        vertex: { module },
        fragment: { module, targets: [{ format }] },
        primitive: { topology: 'triangle-strip' },
        depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'greater' },
        multisample: { count: samples },
      });
      device.release(module);
      pipelines.set(samples, pipeline);
    }
    const pipeline = pipelines.get(samples);
    frame.builder.addRenderPass({
      label: 'Wall',
      colorAttachments: [{ texture: frame.color }],
      depthStencilAttachment: { texture: frame.depth },
      record(pass, resources) {
        const layout = device.getBindGroupLayout(pipeline, 0);
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, resources.bindGroup({ layout, entries: [{ binding: 0, buffer: frame.view }] }));
        pass.draw(4);
      },
    });
  },
  release: ({ pipelines }) => pipelines.forEach(device.release),
});

export const fillTexture = definePass({
  name: 'Fill texture',
  at: 'beforeScene',
  parameters: { target: t.texture, colors: t.array(t.struct({ rgba: t.float32Array })) },
  build(frame, { target, colors }) {
    const parameters = { color: colors[frame.time].rgba };
    frame.drawFullScreen({ target, format: 'rgba8unorm', fragment: 'return parameters.color;', parameters });
  },
});

export const sky = definePass({
  name: 'Sky',
  at: 'afterOpaque',
  parameters: { image: t.texture },
  fragment: `if (depthAt(in.uv) > 0.0) { discard; }
    return vec4f(0.0, 0.0, f32(textureDimensions(imageTexture).x), 1.0);`,
});

export const fade = definePass({ name: 'Fade', at: 'overlay', fragment: 'return sampleColor(in.uv) * 0.6;' });

const BROKEN = 'let one = 1.0;\nreturn vec4f(nothing);';

/** Ways to fail. In each, a later step would paint the picture white. */
export const FAULTS = {
  'has a wrong shader': (frame) => frame.drawFullScreen({ fragment: BROKEN }),
  'has a wrong shader in an earlier step': (frame) => {
    const first = frame.createTexture();
    frame.drawFullScreen({ target: first, fragment: BROKEN });
    frame.drawFullScreen({ parameters: { first }, fragment: 'return sampleFirst(in.uv) + 1.0;' });
  },
  'throws in its build': (frame) => {
    frame.drawFullScreen({ fragment: 'return vec4f(1.0);' });
    throw new Error('nothing');
  },
  'throws while it records': (frame) => {
    const first = frame.createTexture();
    frame.builder.addRenderPass({
      label: 'Throws',
      colorAttachments: [{ texture: first, loadOp: 'clear' }],
      record() {
        throw new Error('nothing');
      },
    });
    frame.drawFullScreen({ parameters: { first }, fragment: 'return sampleFirst(in.uv) + 1.0;' });
  },
  'throws after it has cleared the picture': (frame) => {
    frame.builder.addRenderPass({
      label: 'Throws',
      colorAttachments: [{ texture: frame.color, clearValue: [1, 1, 1, 1] }],
      record() {
        throw new Error('nothing');
      },
    });
  },
  'asks for a texture that cannot be made': (frame) => {
    const usage = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING;
    const first = frame.builder.createTexture({
      label: 'nothing',
      size: [0.5, 1],
      format: 'rgba8unorm',
      usage,
    });
    frame.drawFullScreen({ target: first, fragment: 'return vec4f(1.0);' });
    frame.drawFullScreen({ parameters: { first }, fragment: 'return sampleFirst(in.uv);' });
  },
  'reads what it draws on': (frame) =>
    frame.drawFullScreen({
      label: 'nothing',
      parameters: { old: frame.color },
      fragment: 'return sampleOld(in.uv) + 1.0;',
    }),
};

export const faulty = definePass({
  name: 'Faulty',
  at: 'beforeToneMapping',
  parameters: { fault: t.string },
  build: (frame, { fault }) => FAULTS[fault](frame),
});
