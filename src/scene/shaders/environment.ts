// The light that comes from all around: an image, or the studio. The studio is a formula: it needs no asset and no
// filtering, and on a software rasterizer arithmetic costs far less than sampling.
import { environmentWgsl } from '../environment/shaders.js';
import { LAMPS, spreadBrightness } from '../studio-lights.js';
import { FrameBinding } from './structs.js';

const turnWgsl = /* wgsl */ `
fn toEnvironment(direction: vec3f) -> vec3f {
  let turn = frame.environmentTurn;
  return vec3f(direction.x * turn.x - direction.z * turn.y, direction.y, direction.z * turn.x + direction.x * turn.y);
}
`;

const eachLamp = (wgsl: (lamp: (typeof LAMPS)[number]) => string | number): string =>
  LAMPS.map(wgsl).join(', ');

const studioWgsl = /* wgsl */ `
const LAMP_DIRECTIONS = mat4x3f(${eachLamp(({ direction }) => `vec3f(${direction})`)});
const LAMP_COLORS = mat4x3f(${eachLamp(({ color }) => `vec3f(${color})`)});
const LAMP_SIZES = vec4f(${eachLamp(({ size }) => size)});

fn cameraFill(direction: vec3f) -> vec3f {
  return frame.fillColor * saturate(dot(direction, frame.fillDirection));
}

// cameraFill in studio-lights.ts follows this.
fn environmentIrradiance(worldNormal: vec3f) -> vec3f {
  let normal = toEnvironment(worldNormal);
  let dome = mix(0.7 * frame.ground.rgb, mix(frame.horizon.rgb, frame.sky.rgb, 0.75), 0.5 + 0.5 * normal.y);
  let lamps = saturate(normal * LAMP_DIRECTIONS) * vec4f(${eachLamp(({ size }) => spreadBrightness(size))});
  return dome + LAMP_COLORS * (lamps * frame.ground.w) + cameraFill(normal);
}

fn environmentRadiance(worldDirection: vec3f, roughness: f32) -> vec3f {
  let direction = toEnvironment(worldDirection);
  let spread = roughness * roughness * roughness;
  let above = mix(frame.horizon.rgb, frame.sky.rgb, mix(saturate(direction.y * 1.6), 0.75, spread));
  let below = frame.ground.rgb * mix(1.0 + 0.6 * direction.y, 0.7, spread);
  let dome = mix(below, above, saturate(0.5 + direction.y / (0.03 + 1.97 * roughness * roughness)));
  // A lamp grows dimmer as it is spread wider, so that the light it gives stays the same.
  let perWidth = 1.0 / (LAMP_SIZES + 0.5 * spread);
  let brightness = LAMP_SIZES * perWidth;
  let inside = saturate(0.5 + (1.0 - (1.0 - direction * LAMP_DIRECTIONS) * perWidth) / (2.0 - 1.76 * brightness));
  let lamps = inside * inside * (3.0 - 2.0 * inside) * brightness;
  return dome + LAMP_COLORS * (lamps * frame.ground.w) + cameraFill(direction) * spread;
}

fn environmentBackground(direction: vec3f) -> vec3f {
  return environmentRadiance(direction, 0.3);
}
`;

const imageWgsl = /* wgsl */ `
fn environmentIrradiance(normal: vec3f) -> vec3f {
  return imageIrradiance(toEnvironment(normal)) * frame.imageScale;
}

fn environmentRadiance(direction: vec3f, roughness: f32) -> vec3f {
  return imageRadiance(toEnvironment(direction), roughness) * frame.imageScale;
}

fn environmentBackground(direction: vec3f) -> vec3f {
  return imageBackground(toEnvironment(direction)) * frame.imageScale;
}
`;

/** Declares the same three functions in both cases. An image is bound in `group`. */
export function environmentLibrary(hasImage: boolean, group = 0): string[] {
  if (!hasImage) return [turnWgsl, studioWgsl];
  return [turnWgsl, ...environmentWgsl(group, FrameBinding.environment), imageWgsl];
}
