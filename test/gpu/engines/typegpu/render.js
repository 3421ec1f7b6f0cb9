import tgpu, { d } from 'typegpu';
import { checkerboard } from '../images.js';

/** Indexed and instanced triangles, with packed vertex attributes. */
async function triangles(root, canvas, isOn) {
  const corners = tgpu.vertexLayout(d.disarrayOf(d.unstruct({ position: d.float32x2, color: d.unorm8x4 })));
  const vertices = root
    .createBuffer(corners.schemaForCount(3), [
      { position: d.vec2f(0.1, 0), color: d.vec4f(1, 0, 0, 1) },
      { position: d.vec2f(0.9, -0.3), color: d.vec4f(0, 1, 0, 1) },
      { position: d.vec2f(0.8, 0.3), color: d.vec4f(0, 0, 1, 1) },
    ])
    .$usage('vertex');
  const indices = root.createBuffer(d.arrayOf(d.u16, 4), [0, 1, 2, 0]).$usage('index');
  const turn = root.createUniform(d.f32, 1.25);
  const vertex = tgpu.vertexFn({
    in: { position: d.vec2f, color: d.vec4f, instance: d.builtin.instanceIndex },
    out: { position: d.builtin.position, color: d.vec4f },
  })`{
    let angle = turn * f32(in.instance);
    let rotation = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
    return Out(vec4f(rotation * in.position, 0, 1), in.color);
  }`.$uses({ turn });
  const fragment = tgpu.fragmentFn({ in: { color: d.vec4f }, out: d.vec4f })`{ return in.color; }`;
  root
    .createRenderPipeline({ attribs: corners.attrib, vertex, fragment })
    .with(corners, vertices)
    .withIndexBuffer(indices)
    .withColorAttachment({ view: root.configureContext({ canvas }), clearValue: [0.1, 0.2, 0.3, 1] })
    .drawIndexed(3, isOn ? 5 : 1);
  return { picture: await canvas.readPixels() };
}

/** An image whose mips are shown as bands, from the largest at the top. */
async function mipmaps(root, canvas, isOn) {
  const { data, width, height } = checkerboard();
  const texture = root
    .createTexture({ size: [width, height], format: 'rgba8unorm', mipLevelCount: 6 })
    .$usage('sampled', 'render');
  texture.write(await createImageBitmap(new ImageData(data, width, height)));
  if (isOn) texture.generateMipmaps();
  const image = texture.createView(d.texture2d(d.f32));
  const linear = root.createSampler({ magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' });
  const vertex = tgpu.vertexFn({
    in: { index: d.builtin.vertexIndex },
    out: { position: d.builtin.position, uv: d.vec2f },
  })`{
    let uv = vec2f(f32(in.index & 1), f32(in.index >> 1)) * 2;
    return Out(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
  }`;
  const fragment = tgpu.fragmentFn({ in: { uv: d.vec2f }, out: d.vec4f })`{
    return textureSampleLevel(image, linear, in.uv, floor(in.uv.y * 8) * 0.75);
  }`.$uses({ image, linear });
  root
    .createRenderPipeline({ vertex, fragment })
    .withColorAttachment({ view: root.configureContext({ canvas }) })
    .draw(3);
  return { picture: await canvas.readPixels() };
}

export const renderScenes = { triangles, mipmaps };
