// From light to the colours of a picture. Meshes write light that has been exposed, and the output pass maps it.
import type { ToneMapping } from '../picture-api.js';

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

/** How fast Neutral fades to white. */
const DESATURATION = 0.15;
/** Where samples are averaged as light, a brighter one would swamp the others, and undo the antialiasing. */
const BRIGHTEST = 8;

/** The most that one channel of exposed light keeps. The filmic curves take far more than the limit to reach white. */
export function channelLimitOf(toneMapping: ToneMapping, isAveragedAsLight: boolean): number {
  if (toneMapping === 'neutral') return 1e30;
  return toneMapping === 'none' || isAveragedAsLight ? BRIGHTEST : 1024;
}

export const toeWgsl = /* wgsl */ `
// What must be added to a colour for it to pass Neutral unchanged, as long as it stays below the knee.
fn neutralToe(color: vec3f) -> f32 {
  let darkest = clamp(smallest(color), 0.0, 0.04);
  return 0.4 * sqrt(darkest) - darkest;
}
`;

export const exposeWgsl = /* wgsl */ `
// For Neutral, light past the limit is dimmed, and made as much whiter as the curve would have made it.
fn expose(light: vec3f) -> vec3f {
  let exposed = min(light * frame.exposure, vec3f(frame.channelLimit));
  let peak = max(largest(exposed) * frame.isNeutral, ${BRIGHTEST}.0);
  let kept = 1.0 / (1.0 + (peak - ${BRIGHTEST}.0) * ${DESATURATION / (1 + DESATURATION * (BRIGHTEST - 1))});
  return mix(vec3f(${BRIGHTEST}.0), exposed * (${BRIGHTEST}.0 / peak), kept);
}

// An unlit surface reflects nothing that Neutral could take off again.
fn exposeUnlit(color: vec3f, emissive: vec3f) -> vec3f {
  // It must stay within the range of the target's half floats.
  let exposed = min(color * frame.exposure, vec3f(6e4)) + expose(emissive);
  return exposed + neutralToe(exposed) * frame.unlitLift;
}
`;

/** Khronos PBR Neutral: it takes off a surface's own reflection, and changes nothing else below a knee. */
const neutralWgsl = /* wgsl */ `
fn toneMap(light: vec3f) -> vec3f {
  let darkest = clamp(smallest(light), 0.0, 0.08);
  let color = light - (darkest - 6.25 * darkest * darkest);
  let peak = max(largest(color), 0.76);
  let mapped = 1.0 - 0.24 * 0.24 / (peak - 0.52);
  return mix(vec3f(mapped), color * (mapped / peak), 1.0 / (${DESATURATION} * (peak - mapped) + 1.0));
}
`;

/** With the gain that three.js and Khronos's viewer give it, which keeps middle grey about where it was. */
const ACES_GAIN = 1 / 0.6;

/** Stephen Hill's fit to the rendering and output transforms of ACES 1. */
const acesWgsl = /* wgsl */ `
const ACES_FROM_RGB = mat3x3f(vec3f(0.59719, 0.076, 0.0284), vec3f(0.35458, 0.90834, 0.13383), vec3f(0.04823, 0.01566, 0.83777));
const RGB_FROM_ACES = mat3x3f(vec3f(1.60475, -0.10208, -0.00327), vec3f(-0.53108, 1.10813, -0.07276), vec3f(-0.07367, -0.00605, 1.07602));

fn toneMap(light: vec3f) -> vec3f {
  let x = ACES_FROM_RGB * (light * ${ACES_GAIN});
  return RGB_FROM_ACES * ((x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081));
}
`;

const AGX_STOPS = { lowest: -12.47393, range: 16.5 };
/** Benjamin Wrensch's polynomial for its contrast curve, from the highest power down. */
const AGX_CURVE = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];

/** Troy Sobotka's AgX, with Blender's primaries, which lie inside those of Rec. 2020. */
const agxWgsl = /* wgsl */ `
const WIDE_FROM_RGB = mat3x3f(vec3f(0.6274, 0.0691, 0.0164), vec3f(0.3293, 0.9195, 0.088), vec3f(0.0433, 0.0113, 0.8956));
const RGB_FROM_WIDE = mat3x3f(vec3f(1.6605, -0.1246, -0.0182), vec3f(-0.5876, 1.1329, -0.1006), vec3f(-0.0728, -0.0083, 1.1187));
const INSET = mat3x3f(vec3f(0.856627, 0.137319, 0.111898), vec3f(0.095121, 0.761242, 0.076799), vec3f(0.048252, 0.101439, 0.811302));
const OUTSET = mat3x3f(vec3f(1.127101, -0.14133, -0.14133), vec3f(-0.110607, 1.157824, -0.110607), vec3f(-0.016494, -0.016494, 1.251936));

fn toneMap(light: vec3f) -> vec3f {
  let x = saturate((log2(max(INSET * (WIDE_FROM_RGB * light), vec3f(1e-10))) - (${AGX_STOPS.lowest})) / ${AGX_STOPS.range});
  let curved = ${AGX_CURVE.map(String).reduce((higher, next) => `(${higher} * x + (${next}))`)};
  return RGB_FROM_WIDE * pow(max(OUTSET * curved, vec3f(1e-10)), vec3f(2.2));
}
`;

/** Each declares `toneMap`, from exposed light to the linear colour that is shown. */
export const TONE_MAPPINGS: Record<ToneMapping, string> = {
  neutral: neutralWgsl,
  aces: acesWgsl,
  agx: agxWgsl,
  none: 'fn toneMap(light: vec3f) -> vec3f { return light; }',
};

/** What the two filmic curves make of a grey. */
const GREY_CURVES = {
  aces(light: number): number {
    const x = light * ACES_GAIN;
    return (x * (x + 0.0245786) - 0.000090537) / (x * (0.983729 * x + 0.432951) + 0.238081);
  },
  agx(light: number): number {
    const x = Math.max((Math.log2(light) - AGX_STOPS.lowest) / AGX_STOPS.range, 0);
    return (
      Math.max(
        AGX_CURVE.reduce((higher, next) => higher * x + next),
        0,
      ) ** 2.2
    );
  },
};

/** White would take endless light, which would wash out the tint of any glass before it. */
const BRIGHTEST_SHOWN = 0.85;

/** Exposed light that is shown about as this sRGB colour. */
export function lightShownAs(color: readonly number[], toneMapping: ToneMapping): number[] {
  const linear = color.map((value) => (value < 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  if (toneMapping === 'none') return linear;
  if (toneMapping === 'neutral') {
    const darkest = Math.max(Math.min(...linear, 0.04), 0);
    return linear.map((value) => value + 0.4 * Math.sqrt(darkest) - darkest);
  }
  return linear.map((value) => {
    let light = 0;
    for (let step = BRIGHTEST / 2; step > 1e-5; step /= 2)
      if (GREY_CURVES[toneMapping](light + step) < Math.min(value, BRIGHTEST_SHOWN)) light += step;
    return light;
  });
}
