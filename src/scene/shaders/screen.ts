// The passes that put the background behind the scene: the one that makes the finished picture, and the one that makes
// the backdrop for glass.
import type { ToneMapping } from '../picture-api.js';
import { vectorsWgsl } from './brdf.js';
import { environmentLibrary } from './environment.js';
import { linkModule } from './link.js';
import { frameWgsl, ViewStruct } from './structs.js';
import { srgbWgsl, TONE_MAPPINGS } from './tone-mapping.js';

/** One triangle that covers the target. */
export const fullScreenWgsl = /* wgsl */ `
@vertex fn vertexMain(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
`;

/** The same, with texture coordinates from the top left corner. */
export const fullScreenUvWgsl = /* wgsl */ `
struct Varyings { @builtin(position) clip: vec4f, @location(0) uv: vec2f }

@vertex fn vertexMain(@builtin(vertex_index) corner: u32) -> Varyings {
  let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
  return Varyings(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
`;

/** What shows behind the scene: the frame's colours, or its environment of either kind. */
export const BACKGROUNDS = ['colors', 'studio', 'image'] as const;
export type BackgroundKind = (typeof BACKGROUNDS)[number];

/** In group 1, where an environment image has the bindings that it has in the frame's group. */
export const ScreenBinding = { scene: 0, blended: 1 } as const;

const inputWgsl = (name: keyof typeof ScreenBinding, type = 'texture_2d'): string =>
  `@group(1) @binding(${ScreenBinding[name]}) var ${name}Color: ${type}<f32>;`;

const environmentAtWgsl = /* wgsl */ `
fn environmentAt(pixel: vec2f) -> vec3f {
  return environmentBackground(unit(frame.firstRay + frame.rayAcross * pixel.x + frame.rayDown * pixel.y)) * frame.exposure;
}
`;

function screenWgsl(background: BackgroundKind, body: string, library: readonly string[]): string {
  const main = /* wgsl */ `${fullScreenWgsl}
@fragment fn fragmentMain(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let at = vec2i(pixel.xy);
  var scene = textureLoad(sceneColor, at, 0);${body}
}
`;
  const shared = [ViewStruct.wgsl, frameWgsl, vectorsWgsl, srgbWgsl, environmentAtWgsl];
  const environment = environmentLibrary(background === 'image', 1);
  return linkModule({ main, library: [...shared, ...environment, ...library], declarations: [], bodies: [] });
}

/**
 * Samples are averaged after the tone mapping, or one bright sample would fill its whole pixel and undo the
 * antialiasing. Their square roots are averaged, so that these edges have the weight of those against the background.
 */
const resolveWgsl = /* wgsl */ `
fn rootOf(light: vec4f) -> vec4f {
  return vec4f(sqrt(saturate(toneMap(light.rgb / max(light.a, 1e-4)))), 1.0) * light.a;
}

// Most pixels have one colour, and take one round. A loop spares a software rasterizer the others, as a branch would not.
fn resolve(first: vec4f, at: vec2i) -> vec4f {
  var samples = mat4x4f(first, ${[1, 2, 3].map((sample) => `textureLoad(sceneColor, at, ${sample})`).join(', ')});
  let isEven = all(samples[1] == first) & all(samples[2] == first) & all(samples[3] == first);
  var left = select(4.0, 1.0, isEven);
  let weight = 1.0 / left;
  var sum = vec4f(0.0);
  loop {
    sum += rootOf(samples[0]) * weight;
    samples = mat4x4f(samples[1], samples[2], samples[3], samples[3]);
    left -= 1.0;
    if (left == 0.0) { break; }
  }
  let root = sum.rgb / max(sum.a, 1e-4);
  return vec4f(root * root, sum.a);
}
`;

/** Without a tone mapping, the scene's colours are encoded already, and resolved. */
export function outputWgsl(
  toneMapping: ToneMapping | undefined,
  background: BackgroundKind,
  samples: 1 | 4,
): string {
  const straight = 'scene.rgb / max(scene.a, 1e-4)';
  const shown = toneMapping ? `encodeSrgb(${samples > 1 ? 'scene.rgb' : `toneMap(${straight})`})` : straight;
  const behind =
    background === 'colors'
      ? '(frame.background + frame.backgroundStep * pixel.y)'
      : 'vec4f(encodeSrgb(toneMap(environmentAt(pixel.xy))), 1.0)';
  const body = /* wgsl */ `
  ${samples > 1 ? 'scene = resolve(scene, at);' : ''}
  let whole = vec4f(${shown}, 1.0) * scene.a + ${behind} * (1.0 - scene.a);
  return vec4f(whole.rgb / max(max(whole.a, frame.fogAndLights.w), 1e-4), whole.a);`;
  const input = inputWgsl('scene', samples > 1 ? 'texture_multisampled_2d' : 'texture_2d');
  return screenWgsl(background, body, [input, resolveWgsl, TONE_MAPPINGS[toneMapping ?? 'none']]);
}

export function backdropWgsl(background: BackgroundKind, hasBlended: boolean): string {
  const blend = /* wgsl */ `
  let blended = textureLoad(blendedColor, at, 0);
  scene = blended + scene * (1.0 - blended.a);`;
  // A sun must stay within the range of the target's half floats.
  const behind =
    background === 'colors'
      ? '(frame.backgroundLight + frame.backgroundLightStep * pixel.y)'
      : 'vec4f(min(environmentAt(pixel.xy), vec3f(6e4)), 1.0)';
  // The finished picture is laid over the background in sRGB. Square roots are near enough to that for shadows and fog
  // to look the same through glass as beside it.
  const body = /* wgsl */ `${hasBlended ? blend : ''}
  let behind = max(${behind}, vec4f(0.0));
  let open = saturate(1.0 - scene.a);
  let root = sqrt(max(scene.rgb * scene.a, vec3f(0.0))) + sqrt(behind.rgb * behind.a) * open;
  let alpha = scene.a + behind.a * open;
  return vec4f(root * root / max(alpha, 1e-4), alpha);`;
  return screenWgsl(background, body, [inputWgsl('scene'), inputWgsl('blended')]);
}
