// Every mesh of the game is put together from shapes turned on a lathe. With four sides, that makes boxes and roofs.

export const TAU = 2 * Math.PI;

/** A colour as CSS writes it, in linear light. */
export const rgb = (hex) => [16, 8, 0].map((shift) => (((hex >> shift) & 255) / 255) ** 2.2);

/** The point at `angle` on a circle around the tower. An angle of 0 is south, which is +Z. */
export const around = (angle, radius, y = 0) => [Math.sin(angle) * radius, y, Math.cos(angle) * radius];

/** The quaternion that turns +Z towards `angle`. */
export const facing = (angle) => [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)];

/** The same numbers from 0 to 1 on every run. */
export function randomFrom(seed) {
  return () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
}

export class Shapes {
  positions = [];
  indices = [];
  colors = [];
  /** For the material `painted`: how much a vertex glows, and how much of its instance's tint it takes. */
  uvs = [];
  bones = [];

  /** `profile` has a radius and a height for each ring, from the bottom up. `lean` shears it, in x and z for each y. */
  lathe(sides, profile, color, { at = [0, 0, 0], lean = [0, 0], glow = 0, dye = 0, bone = 0 } = {}) {
    let below;
    for (let i = 0; i < profile.length; i += 2) {
      const [radius, y] = [profile[i], profile[i + 1]];
      const first = this.bones.length;
      const count = radius === 0 ? 1 : sides;
      for (let side = 0; side < count; side++) {
        const [x, , z] = around(((side + 0.5) / sides) * TAU, radius);
        this.positions.push(at[0] + x + lean[0] * y, at[1] + y, at[2] + z + lean[1] * y);
        this.colors.push(...rgb(color), 1);
        this.uvs.push(glow, dye);
        this.bones.push(bone);
      }
      const ring = (side) => first + (side % count);
      for (let side = 0; below && side < sides; side++) {
        if (below(side) !== below(side + 1)) this.indices.push(below(side), below(side + 1), ring(side));
        if (count > 1) this.indices.push(below(side + 1), ring(side + 1), ring(side));
      }
      below = ring;
    }
    return this;
  }

  /** A paper lantern around `at`. */
  lantern(sides, size, color, options) {
    const profile = [0, -1.05, 0.8, -0.75, 1, 0, 0.8, 0.75, 0, 1.05].map((value) => value * size);
    return this.lathe(sides, profile, color, options);
  }

  /** With no normals, it is shaded flat. */
  addTo(scene, material) {
    const { positions, indices, colors, uvs } = this;
    return scene.addMesh({ positions, indices, colors, uvs, material });
  }
}
