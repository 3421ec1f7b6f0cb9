// The passes that make the floor's soft shadow from the casters' heights, as seen from below. The higher an occluder, the
// wider and fainter the patch of floor that it hides the sky from. So the heights are split into four layers, one in each
// channel, and each is blurred by its own amount.
import { fullScreenWgsl } from './screen.js';
import { struct } from './structs.js';

export const CONTACT_LAYERS = {
  /** Where each layer has faded out, and its blur's standard deviation, as shares of the casters' scale. */
  heights: [0.035, 0.12, 0.36, 1],
  blurs: [0.009, 0.02, 0.042, 0.08],
  /** The optical depth of each where it is whole. */
  densities: [0.9, 0.75, 0.55, 0.5],
} as const;

export const ContactStruct = struct('Contact', {
  /** For each layer, a height as a share of that layer's is `depth * heightPerDepth + heightAtZero`. */
  heightPerDepth: 'vec4f',
  heightAtZero: 'vec4f',
  /** From one texel to the next, each layer's Gaussian falls by a ratio, which starts at this and changes by its square. */
  firstRatio: 'vec4f',
  /** The Gaussian's value at the radius. */
  tail: 'vec4f',
  radius: 'f32',
});

const inputsWgsl = (type: string): string => /* wgsl */ `
${ContactStruct.wgsl}
@group(0) @binding(0) var<uniform> contact: Contact;
@group(0) @binding(1) var source: ${type};
${fullScreenWgsl}`;

/** Its source has twice the size of its target. */
const layersWgsl = /* wgsl */ `
${inputsWgsl('texture_depth_2d')}
fn layersAt(texel: vec2i) -> vec4f {
  let rest = 1.0 - saturate(textureLoad(source, texel, 0) * contact.heightPerDepth + contact.heightAtZero);
  return rest * rest * (2.0 - rest);
}

@fragment fn fragmentMain(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let first = vec2i(pixel.xy) * 2;
  return 0.25 * (layersAt(first) + layersAt(first + vec2i(1, 0)) + layersAt(first + vec2i(0, 1)) + layersAt(first + 1));
}
`;

/** A Gaussian along the source's rows, which become the target's columns. Done twice, it blurs both ways. */
const blurWgsl = /* wgsl */ `
${inputsWgsl('texture_2d<f32>')}
@fragment fn fragmentMain(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let middle = vec2i(pixel.yx);
  let last = i32(textureDimensions(source).x) - 1;
  let change = contact.firstRatio * contact.firstRatio;
  var ratio = contact.firstRatio;
  var curve = vec4f(1.0);
  var total = vec4f(0.0);
  var sum = vec4f(0.0);
  // The offsets are 0, 1, -1, 2, -2 and so on. With one load in it, the shader compiles in a third of the time.
  for (var offset = 0; offset < i32(contact.radius); offset = select(-offset, 1 - offset, offset <= 0)) {
    curve = select(curve, curve * ratio, offset > 0);
    ratio = select(ratio, ratio * change, offset > 0);
    // Less its value at the radius, the curve ends without a step.
    let weight = curve - contact.tail;
    sum += textureLoad(source, vec2i(clamp(middle.x + offset, 0, last), middle.y), 0) * weight;
    total += weight;
  }
  return sum / total;
}
`;

export const contactShaders = { layers: layersWgsl, blur: blurWgsl };
