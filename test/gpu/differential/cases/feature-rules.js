// What a device refuses because a feature was not requested.
import { RENDERED, STORED } from '../harness/flags.js';
import { variants } from '../harness/tables.js';
import { renderPipeline } from './shaders.js';

const texture = (descriptor) => (t) => t.texture(descriptor);
const THROWN = 'createTexture throws TypeError';
const BC = 'bc1-rgba-unorm';

export default variants(
  'only with its feature',
  async (t, [refusal, attempt]) => {
    await t.step('with the feature', () => attempt(t), null);
    const { plain } = t;
    await plain.refused(refusal, () => attempt(plain));
  },
  {
    'a BC texture is made': [THROWN, texture({ format: BC })],
    'an ETC2 texture is made': [THROWN, texture({ format: 'etc2-rgb8unorm' })],
    'an ASTC texture is made': [THROWN, texture({ format: 'astc-4x4-unorm' })],
    'a depth32float-stencil8 texture is made': [THROWN, texture({ format: 'depth32float-stencil8' })],
    'a pipeline has depth32float-stencil8': [
      'createRenderPipeline throws TypeError',
      (t) =>
        renderPipeline(t, { depthStencil: { format: 'depth32float-stencil8', depthWriteEnabled: false } }),
    ],
    'a bundle has depth32float-stencil8': [
      'createRenderBundleEncoder throws TypeError',
      (t) => t.bundle(undefined, { depthStencilFormat: 'depth32float-stencil8' }),
    ],
    'timestamps are queried': ['createQuerySet throws TypeError', (t) => t.querySet('timestamp')],
    'rg11b10ufloat is an attachment': [
      'createTexture',
      texture({ format: 'rg11b10ufloat', usage: RENDERED }),
    ],
    'rg11b10ufloat is a target': [
      'createRenderPipeline',
      (t) => renderPipeline(t, { target: { format: 'rg11b10ufloat' } }),
    ],
    'bgra8unorm is a storage texture': ['createTexture', texture({ format: 'bgra8unorm', usage: STORED })],
    'bgra8unorm is a storage binding': [
      'createBindGroupLayout',
      (t) => t.groupLayout({ storageTexture: { format: 'bgra8unorm' } }),
    ],
    '32-bit floats are filtered': [
      'createBindGroup',
      (t) => t.group(t.groupLayout({ texture: {} }), t.texture({ format: 'r32float' }).createView()),
    ],
    '32-bit floats are blended': [
      'createRenderPipeline',
      (t) => renderPipeline(t, { target: { format: 'r32float', blend: { color: {}, alpha: {} } } }),
    ],
    'a shader enables clip distances': [
      'createShaderModule',
      (t) => t.device.createShaderModule({ code: 'enable clip_distances;' }),
    ],
  },
);
