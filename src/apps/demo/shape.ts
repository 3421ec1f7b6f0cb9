// Everything in the demo is a surface of revolution, placed by a matrix and coloured in bands.
import { type Mat4, mat4, vec3 } from 'wgpu-matrix';
import { boundsOf, type ModelPrimitive, type Vector3 } from '../../scene/index.js';

/** A circle of the profile, from the bottom up. Its colour lasts until the next ring that has one. */
export type Ring = readonly [radius: number, height: number, color?: Vector3];

/** Two joints, and the share of the second. */
export type Binding = readonly [first: number, second: number, share: number];

export interface Placement {
  readonly at?: Vector3;
  /** Radians about X. */
  readonly tilt?: number;
  readonly scale?: Vector3;
  readonly sides: number;
  /** Keeps the edges between bands sharp. */
  readonly creased?: boolean;
  readonly bind?: (position: Vector3) => Binding;
}

const WHITE: Vector3 = [1, 1, 1];

/** The linear colour of an sRGB one, written 0xrrggbb. */
export function linear(hex: number): Vector3 {
  const channel = (shift: number) => {
    const value = ((hex >> shift) & 255) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  };
  return [channel(16), channel(8), channel(0)];
}

/** The profile of a ball of radius 1, or of the part of it above `from` radians of latitude. */
export function ball(color: Vector3, bands: number, from = -Math.PI / 2): Ring[] {
  return Array.from({ length: bands + 1 }, (_, ring) => {
    const latitude = from + ((Math.PI / 2 - from) * ring) / bands;
    return [ring === bands ? 0 : Math.cos(latitude), Math.sin(latitude), color];
  });
}

export class Shape {
  readonly #positions: number[] = [];
  readonly #normals: number[] = [];
  readonly #colors: number[] = [];
  readonly #joints: number[] = [];
  readonly #weights: number[] = [];
  readonly #indices: number[] = [];

  revolve(profile: readonly Ring[], placement: Placement): this {
    const { at = [0, 0, 0], tilt = 0, scale = [1, 1, 1], sides, creased } = placement;
    const matrix = mat4.scale(mat4.rotateX(mat4.translation([...at]), tilt), [...scale]);
    const bandNormals = profile.slice(1).map(([radius, height], band) => {
      const [lastRadius, lastHeight] = profile[band];
      return vec3.normalize([height - lastHeight, lastRadius - radius, 0]);
    });
    const addRing = (ring: number, band: number, color: Vector3) => {
      const [below, above] = creased ? [band, band] : [ring - 1, ring];
      const [outward, upward] = vec3.add(bandNormals[below] ?? [0, 0, 0], bandNormals[above] ?? [0, 0, 0]);
      return this.#addRing(profile[ring], outward, upward, color, matrix, placement);
    };

    let color = WHITE;
    let lower = 0;
    for (let band = 0; band < bandNormals.length; band++) {
      const next = profile[band][2] ?? color;
      if (band === 0 || creased || next !== color) lower = addRing(band, band, next);
      color = next;
      const upper = addRing(band + 1, band, color);
      for (let side = 0; side < sides; side++) {
        const beside = (side + 1) % sides;
        if (profile[band][0] > 1e-6) this.#indices.push(lower + side, lower + beside, upper + side);
        if (profile[band + 1][0] > 1e-6) this.#indices.push(lower + beside, upper + beside, upper + side);
      }
      lower = upper;
    }
    return this;
  }

  /** With `tile`, it gets UVs as seen from above, which repeat every so many metres. */
  toPrimitive(material: number, tile?: number): ModelPrimitive {
    const positions = new Float32Array(this.#positions);
    const skin = { joints: new Uint16Array(this.#joints), weights: new Float32Array(this.#weights) };
    return {
      topology: 'triangle-list',
      material,
      vertexCount: positions.length / 3,
      indices: new Uint32Array(this.#indices),
      positions,
      normals: new Float32Array(this.#normals),
      uvs: tile ? [positions.filter((_, i) => i % 3 !== 1).map((metres) => metres / tile)] : [],
      colors: new Float32Array(this.#colors),
      jointSets: skin.joints.length > 0 ? [skin] : [],
      targets: [],
      bounds: boundsOf(positions),
    };
  }

  /** Returns the ring's first vertex. */
  #addRing(
    [radius, height]: Ring,
    outward: number,
    upward: number,
    color: Vector3,
    matrix: Mat4,
    { sides, bind }: Placement,
  ): number {
    const first = this.#positions.length / 3;
    const normalMatrix = mat4.transpose(mat4.inverse(matrix));
    for (let side = 0; side < sides; side++) {
      const angle = (2 * Math.PI * side) / sides;
      const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
      const [x, y, z] = vec3.transformMat4([radius * sin, height, radius * cos], matrix);
      const normal = vec3.transformMat4Upper3x3([outward * sin, upward, outward * cos], normalMatrix);
      this.#positions.push(x, y, z);
      this.#normals.push(...vec3.normalize(normal));
      this.#colors.push(...color, 1);
      if (!bind) continue;
      const [firstJoint, secondJoint, share] = bind([x, y, z]);
      this.#joints.push(firstJoint, secondJoint, 0, 0);
      this.#weights.push(1 - share, share, 0, 0);
    }
    return first;
  }
}
