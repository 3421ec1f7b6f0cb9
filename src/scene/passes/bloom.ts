// Bloom, as a chain of ever smaller textures that are blurred on the way down and summed on the way up (Jimenez 2014).
// It uses nothing that a user's pass cannot.
import { t } from '../../core.js';
import type { GraphTexture } from '../../render-graph/index.js';
import { definePass } from './define.js';

/** The smallest texture is about this many texels high, so the glow keeps its size when the picture's changes. */
const SMALLEST = 8;

/** Four bilinear taps, `reach` texels of the source from the middle along each diagonal. */
const cornersWgsl = /* wgsl */ `
fn corners(uv: vec2f, reach: f32) -> mat4x3f {
  let step = reach / vec2f(textureDimensions(sourceTexture));
  let other = vec2f(step.x, -step.y);
  return mat4x3f(sampleSource(uv - step).rgb, sampleSource(uv + step).rgb, sampleSource(uv - other).rgb, sampleSource(uv + other).rgb);
}

fn mean(taps: mat4x3f) -> vec3f {
  return taps * vec4f(0.25);
}

fn peakOf(light: vec3f) -> f32 {
  return max(light.r, max(light.g, light.b));
}
`;

/** Only light past the threshold glows, with a soft knee around it. */
const brightWgsl = /* wgsl */ `
  let light = sampleSource(in.uv).rgb;
  let peak = peakOf(light);
  let knee = max(0.25 * parameters.threshold, 1e-4);
  let past = peak - parameters.threshold;
  let soft = clamp(past, 0.0, 2.0 * knee);
  return vec4f(light * (max(soft * soft / (4.0 * knee), past - knee) / max(peak, 1e-4)), 1.0);
`;

const downWgsl = 'return vec4f(mix(sampleSource(in.uv).rgb, mean(corners(in.uv, 1.0)), 0.75), 1.0);';
const upWgsl = 'return vec4f(mean(corners(in.uv, 0.75)), 1.0) * parameters.spread;';

/** The glow is screened onto the finished picture, so it looks the same over the background as over a mesh. */
const screenWgsl = /* wgsl */ `
  let under = textureLoad(colorTexture, vec2i(in.pixel), 0);
  let glow = 1.0 - exp(-sampleSource(in.uv).rgb * parameters.intensity);
  let covered = decodeSrgb(under.rgb / max(under.a, 1e-4));
  let overCovered = encodeSrgb(covered + glow * (1.0 - covered));
  let alone = encodeSrgb(glow);
  return mix(vec4f(alone, peakOf(alone)), vec4f(overCovered, 1.0), under.a);
`;

/**
 * Makes bright light glow. `threshold` is the linear brightness from which it does, `intensity` scales the glow, and
 * `spread`, from 0 to 1, is how much of it goes far.
 *
 * @example
 * scene.addPass(bloom, { threshold: 1, intensity: 0.6 });
 */
export const bloom = definePass({
  name: 'Standard bloom',
  at: 'afterToneMapping',
  parameters: { threshold: t.f32, intensity: t.f32, spread: t.f32 },
  defaults: { threshold: 1, intensity: 1, spread: 0.6 },
  build(frame, { threshold, intensity, spread }) {
    const draw = (
      step: string,
      fragment: string,
      source: GraphTexture,
      rest: object,
      parameters = {},
    ): void =>
      frame.drawFullScreen({
        label: `Bloom ${step}`,
        fragment,
        wgsl: cornersWgsl,
        parameters: { source, ...parameters },
        ...rest,
      });
    const levels: GraphTexture[] = [];
    for (let scale = 2; levels.length === 0 || frame.height / scale >= SMALLEST; scale *= 2) {
      const target = frame.createTexture({ width: frame.width / scale, height: frame.height / scale });
      if (scale === 2) draw('threshold', brightWgsl, frame.light, { target }, { threshold });
      else draw('down', downWgsl, levels[levels.length - 1], { target });
      levels.push(target);
    }
    const share = { spread: Math.min(Math.max(spread, 0), 1) };
    for (let level = levels.length - 1; level > 0; level--)
      draw('up', upWgsl, levels[level], { target: levels[level - 1], blend: 'over' }, share);
    draw(
      'screen',
      screenWgsl,
      levels[0],
      {},
      { color: frame.copyColor(), intensity: Math.max(intensity, 0) },
    );
  },
});
