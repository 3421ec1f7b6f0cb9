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
  /** -1 / (2 x variance), in texels. */
  falloff: 'vec4f',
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
  // Less its value at the radius, the curve ends without a step. Each weight follows from the one before.
  let tail = exp(contact.falloff * contact.radius * contact.radius);
  let change = exp(2.0 * contact.falloff);
  var ratio = exp(contact.falloff);
  var curve = vec4f(1.0);
  var total = 1.0 - tail;
  var sum = textureLoad(source, middle, 0) * total;
  for (var i = 1; i < i32(contact.radius); i++) {
    curve *= ratio;
    ratio *= change;
    let left = textureLoad(source, vec2i(max(middle.x - i, 0), middle.y), 0);
    let right = textureLoad(source, vec2i(min(middle.x + i, last), middle.y), 0);
    sum += (left + right) * (curve - tail);
    total += 2.0 * (curve - tail);
  }
  return sum / total;
}
`;

export const contactShaders = { layers: layersWgsl, blur: blurWgsl };
