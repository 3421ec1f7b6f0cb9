// The draws that both sides make: bind a group at a dynamic offset, then draw an indexed triangle on one pixel. Each
// adds 1 to its pixel, so the picture counts the draws that really happened.
export const SIDE = 32;
export const PIXELS = SIDE * SIDE;
export const STRIDE = 256;
export const FORMAT = 'r16float';
export const INDICES = new Uint16Array([0, 1, 2, 0]);

export const WGSL = `
  @group(0) @binding(0) var<uniform> corner: vec4f;
  @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f((corner.xy + vec2f(f32(i & 1), f32(i >> 1)) * 1.4) / ${SIDE / 2} - 1, 0, 1);
  }
  @fragment fn fragment() -> @location(0) vec4f { return vec4f(1); }`;

const adding = { srcFactor: 'one', dstFactor: 'one' };
export const TARGETS = [{ format: FORMAT, blend: { color: adding, alpha: adding } }];
export const LAYOUT = { entries: [{ binding: 0, visibility: 1, buffer: { hasDynamicOffset: true } }] };

export function corners() {
  const floats = new Float32Array((PIXELS * STRIDE) / 4);
  for (let pixel = 0; pixel < PIXELS; pixel++)
    floats.set([pixel % SIDE, Math.floor(pixel / SIDE)], (pixel * STRIDE) / 4);
  return floats;
}

/** Throws unless the texels, which are half floats, add up to `count`. */
export function checkDrawn(bytes, count) {
  const halves = new Uint16Array(new Uint8Array(bytes).buffer);
  const drawn = halves.reduce(
    (sum, half) => sum + (half && (1 + (half & 1023) / 1024) * 2 ** ((half >> 10) - 15)),
    0,
  );
  if (drawn !== count) throw new Error(`The picture shows ${drawn} draws, not ${count}.`);
}
