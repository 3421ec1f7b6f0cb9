// A particle remembers only where it was born, and in which of its lives. The rest follows from its age.

export const WORKGROUP_SIZE = 64;
const QUAD_FLOATS = 12;

/** Where each field of the shader's `Emitter` starts, in floats. */
export const EmitterData = { source: 0, velocity: 12, gravity: 16, timing: 20, length: 24 } as const;

export const particlesWgsl = /* wgsl */ `
struct Emitter {
  // The rows of the transform from the source's space to the emitter's.
  source: array<vec4f, 3>,
  // w is the spread.
  velocity: vec4f,
  // w is the drag.
  gravity: vec4f,
  // The whole lifetimes that have passed and the share of one more; the lifetime; the size.
  timing: vec4f,
}

@group(0) @binding(0) var<uniform> emitter: Emitter;
@group(0) @binding(1) var<storage, read> spawnPoints: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> births: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> quads: array<f32>;

var<private> seed: u32;

fn random() -> f32 {
  seed = seed * 0x2c1b3c6du + 0x9e3779b9u;
  var bits = (seed ^ (seed >> 15u)) * 0x297a2d39u;
  bits ^= bits >> 15u;
  return f32(bits >> 8u) / 16777216.0;
}

fn randomDirection() -> vec3f {
  let height = random() * 2.0 - 1.0;
  let angle = random() * 6.2831853;
  return vec3f(vec2f(cos(angle), sin(angle)) * sqrt(1.0 - height * height), height);
}

// What a unit of starting speed, and of gravity, have added to a position. Exact, so no step size matters.
fn travel(age: f32, drag: f32) -> vec2f {
  let x = age * drag;
  if (x < 0.05) { return vec2f(age * (1.0 - x / 2.0 + x * x / 6.0), age * age * (0.5 - x / 6.0 + x * x / 24.0)); }
  let coasted = (1.0 - exp(-x)) / drag;
  return vec2f(coasted, (age - coasted) / drag);
}

@compute @workgroup_size(${WORKGROUP_SIZE})
fn computeMain(@builtin(global_invocation_id) id: vec3u) {
  let count = arrayLength(&births);
  if (id.x >= count) { return; }
  let lives = emitter.timing.y + f32(id.x) / f32(count);
  // From 1, since a new buffer is all zeros.
  let life = emitter.timing.x + floor(lives) + 1.0;
  let share = fract(lives);
  if (births[id.x].w != life) {
    let rows = mat3x4f(emitter.source[0], emitter.source[1], emitter.source[2]);
    births[id.x] = vec4f(vec4f(spawnPoints[id.x].xyz, 1.0) * rows, life);
  }
  seed = id.x * 0x85ebca6bu + u32(life) * 0xc2b2ae35u;
  let velocity = emitter.velocity.xyz + randomDirection() * (emitter.velocity.w * sqrt(random()));
  let age = share * emitter.timing.z;
  let travelled = travel(age, emitter.gravity.w);
  let middle = births[id.x].xyz + velocity * travelled.x + emitter.gravity.xyz * travelled.y;

  let axis = randomDirection();
  let flat = normalize(cross(axis, randomDirection()) + 1e-6);
  let angle = age * (3.0 + 6.0 * random());
  let across = flat * cos(angle) + cross(axis, flat) * sin(angle);
  let half = 0.5 * emitter.timing.w * saturate((1.0 - share) * 4.0);
  for (var corner = 0u; corner < 4u; corner++) {
    let position = middle + (axis * (f32(corner & 1u) * 2.0 - 1.0) + across * (f32(corner & 2u) - 1.0)) * half;
    let at = id.x * ${QUAD_FLOATS}u + corner * 3u;
    quads[at] = position.x;
    quads[at + 1u] = position.y;
    quads[at + 2u] = position.z;
  }
}
`;
