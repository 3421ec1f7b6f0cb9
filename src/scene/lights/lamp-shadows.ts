// The shadow maps of *lamps*, which are the point and spot lights that cast shadows. A spot has one map, and a point light
// or a very wide spot one for each face of a cube. A face is culled and drawn only if it shines into the view.
import { vec3d } from 'wgpu-matrix';
import { Extent, facingAffine } from '../affine.js';
import { kernels } from '../kernels/kernels.js';
import { Frustum } from '../kernels/layouts.js';
import { Culler } from '../render/culler.js';
import { PassList } from '../render/draw-lists.js';
import type { Frame } from '../render/frame.js';
import type { Visibility } from '../render/visibility.js';
import { LAMP_NEAR } from '../shaders/shadows.js';
import { LightKind, LightRecord } from './records.js';
import { shadowSizeFor } from './sun-shadows.js';

/** The cosine of the widest spot that one map serves. */
const WIDEST_SPOT = 0.49;
/** From the middle of a cube's face to its corners. */
const FACE_ANGLE = Math.acos(1 / Math.sqrt(3));
/** Texels by which a map overlaps its neighbours, for the filter. */
const BORDER = 4;
const LARGEST_MAP = 1024;
/** With more maps than this, each has half the size. */
const MOST_LARGE_MAPS = 12;

/** In the order that the shader numbers them: two for each axis, the first of which looks along it. */
const CUBE_FACES = [0, 1, 2].flatMap((axis) =>
  [-1, 1].map((sign) => {
    const rotation = new Float64Array(12);
    rotation[(axis + 1) % 3] = rotation[4 + ((axis + 2) % 3)] = 1;
    rotation[8 + axis] = sign;
    return rotation;
  }),
);

export interface Lamp {
  readonly position: Float64Array;
  /** Into the space of each of its maps, which look along -Z. */
  readonly rotations: readonly Float64Array[];
  /** Half the width of a map, at a distance of 1. */
  readonly slope: number;
  readonly firstTile: number;
}

export class LampFace {
  readonly culler = new Culler('casters');
  readonly casters = new PassList('shadow');
  lamp!: Lamp;
  side = 0;

  /** Call `hasCasters` once the culler has run. */
  aim(frame: Frame, lamp: Lamp, side: number, reach: number): Culler {
    this.lamp = lamp;
    this.side = side;
    const { floats } = kernels();
    const at = this.culler.aim(lamp.position, lamp.rotations[side], frame);
    floats[at + Frustum.slope] = lamp.slope;
    floats[at + Frustum.aspect] = 1;
    floats[at + Frustum.far] = reach;
    return this.culler;
  }

  hasCasters(): boolean {
    const seen = new Extent();
    this.culler.measure(seen);
    return !seen.isEmpty;
  }

  /** Writes the matrix from render space to its clip space, where depth falls as 1 over the distance. */
  writeMatrix(out: Float32Array, at: number, eye: Float64Array, unit: number): void {
    const { position, rotations, slope } = this.lamp;
    const rotation = rotations[this.side];
    const offset = vec3d.subtract(eye, position);
    out.fill(0, at, at + 16);
    for (const [row, axis, scale] of [
      [0, 0, 1 / slope],
      [1, 1, 1 / slope],
      [3, 2, -1],
    ]) {
      for (let i = 0; i < 3; i++) out[at + i * 4 + row] = rotation[axis * 4 + i] * scale;
      out[at + 12 + row] = (vec3d.dot(rotation.subarray(axis * 4), offset) * scale) / unit;
    }
    out[at + 14] = LAMP_NEAR;
  }
}

const inView = ({ camera }: Frame, point: ArrayLike<number>): number[] =>
  [0, 4, 8].map((row) =>
    vec3d.dot(camera.viewFromWorld.subarray(row), vec3d.subtract(point as number[], camera.eye)),
  );

/** False if the pyramid of a face lies wholly outside one side of what is seen. */
function shinesIntoView(
  frame: Frame,
  seen: Extent,
  { position, rotations, slope }: Lamp,
  side: number,
  reach: number,
): boolean {
  const { camera, width, height } = frame;
  const rotation = rotations[side];
  const corners = [0, 1, 2, 3].map((corner) => {
    const [x, y] = [corner & 1 ? slope : -slope, corner & 2 ? slope : -slope];
    return position.map(
      (value, i) => value + reach * (x * rotation[i] + y * rotation[4 + i] - rotation[8 + i]),
    );
  });
  let outside = -1;
  for (const point of [position, ...corners]) {
    const [x, y, z] = inView(frame, point);
    const top = camera.halfHeight - camera.slope * z;
    const right = (top * width) / height;
    const sides = [x > right, x < -right, y > top, y < -top, z > Math.min(seen.max[2], 0), z < seen.min[2]];
    outside &= sides.reduce((bits, isOutside, bit) => bits | (Number(isOutside) << bit), 0);
  }
  return outside === 0;
}

export class LampShadows {
  /** One for each of the frame's first lights. */
  readonly lamps: Lamp[] = [];
  /** Those to draw. */
  faces: LampFace[] = [];
  /** All that were ever made. */
  readonly made: LampFace[] = [];
  /** Every map has a tile, drawn or not, so that the atlas stays as it is while things move. */
  tileCount = 0;
  size = 0;

  /** Call `fit` once the cullers that it adds have run. */
  aim(frame: Frame, visibility: Visibility, cullers: Culler[]): void {
    this.lamps.length = this.faces.length = this.tileCount = 0;
    if (frame.view !== 'lit' || frame.lampCount === 0) return;
    const records = Array.from({ length: frame.lampCount }, (_, index) =>
      frame.lights.subarray(index * LightRecord.length),
    );
    const cosines = records.map((record) =>
      record[LightRecord.kind] === LightKind.spot ? record[LightRecord.outer] : -1,
    );
    const mapCount = cosines.reduce(
      (count, cosine) => count + (cosine < WIDEST_SPOT ? CUBE_FACES.length : 1),
      0,
    );
    this.size = Math.min(shadowSizeFor(frame), mapCount > MOST_LARGE_MAPS ? LARGEST_MAP / 2 : LARGEST_MAP);
    for (const [index, record] of records.entries())
      this.addLamp(frame, visibility, record, Math.acos(cosines[index]), cullers);
  }

  fit(): void {
    if (this.faces.length > 0) this.faces = this.faces.filter((face) => face.hasCasters());
  }

  private addLamp(
    frame: Frame,
    { whole, seen }: Visibility,
    record: Float64Array,
    angle: number,
    cullers: Culler[],
  ): void {
    const { faces, made } = this;
    const back = record.subarray(LightRecord.back, LightRecord.back + 3);
    const isCube = Math.cos(angle) < WIDEST_SPOT;
    const lamp = {
      position: record.slice(LightRecord.position, LightRecord.position + 3),
      rotations: isCube ? CUBE_FACES : [facingAffine(back, [0, 1, 0])],
      slope: (isCube ? 1 : Math.max(Math.tan(angle), 1e-3)) / (1 - (2 * BORDER) / this.size),
      firstTile: this.tileCount,
    };
    this.lamps.push(lamp);
    this.tileCount += lamp.rotations.length;
    if (seen.isEmpty) return;
    const toFarCorner = inView(frame, lamp.position).map((value, axis) =>
      Math.max(value - whole.min[axis], whole.max[axis] - value),
    );
    const reach = Math.min(record[LightRecord.range], 1.01 * Math.hypot(...toFarCorner));
    for (const [side, rotation] of lamp.rotations.entries()) {
      const isInCone =
        vec3d.dot(rotation.subarray(8), back) >= Math.cos(Math.min(angle + FACE_ANGLE, Math.PI));
      if (!isInCone || !shinesIntoView(frame, seen, lamp, side, reach)) continue;
      made[faces.length] ??= new LampFace();
      const face = made[faces.length];
      faces.push(face);
      cullers.push(face.aim(frame, lamp, side, reach));
    }
  }
}
