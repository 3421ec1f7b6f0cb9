// The pass that makes the finished picture.
import { frameWgsl, ViewStruct } from './structs.js';

export const srgbWgsl = /* wgsl */ `
fn encodeSrgb(light: vec3f) -> vec3f {
  let value = saturate(light);
  return select(1.055 * pow(max(value, vec3f(1e-4)), vec3f(1.0 / 2.4)) - 0.055, value * 12.92, value < vec3f(0.0031308));
}

fn decodeSrgb(color: vec3f) -> vec3f {
  let value = saturate(color);
  return select(pow((value + 0.055) / 1.055, vec3f(2.4)), value / 12.92, value < vec3f(0.04045));
}
`;

/** Colours below the knee pass unchanged. Above it they keep their hue, and the brightest fade to white. */
const toneMapWgsl = /* wgsl */ `
${srgbWgsl}
const KNEE = 0.7;

fn finish(light: vec3f) -> vec3f {
  let peak = max(max(light.r, light.g), max(light.b, KNEE));
  let excess = peak - KNEE;
  let mapped = KNEE + (1.0 - KNEE) * excess / (excess + 1.0 - KNEE);
  let lost = peak - mapped;
  return encodeSrgb(mix(light * (mapped / peak), vec3f(mapped), lost / (lost + 4.0)));
}
`;

/** One triangle that covers the target. */
export const fullScreenWgsl = /* wgsl */ `
@vertex fn vertexMain(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
`;

function outputWgsl(finishWgsl: string): string {
  return /* wgsl */ `
${ViewStruct.wgsl}${frameWgsl}
${finishWgsl}
@group(1) @binding(0) var sceneColor: texture_2d<f32>;

${fullScreenWgsl}
@fragment fn fragmentMain(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let scene = textureLoad(sceneColor, vec2i(pixel.xy), 0);
  let color = vec4f(finish(scene.rgb / max(scene.a, 1e-4)), 1.0) * scene.a;
  let whole = color + (frame.background + frame.backgroundStep * pixel.y) * (1.0 - scene.a);
  return vec4f(whole.rgb / max(max(whole.a, frame.fogAndLights.w), 1e-4), whole.a);
}
`;
}

export const outputShaders = {
  lit: outputWgsl(toneMapWgsl),
  'base-color': outputWgsl('fn finish(color: vec3f) -> vec3f { return color; }'),
};
