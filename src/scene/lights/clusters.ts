// Cuts a view into clusters, which are tiles of the picture in slices of depth, and lists the lights that reach each
// (Olsson et al. 2012). Only a range or a cone ever leaves a light out. A cut-off by brightness could be seen: hundreds
// of dim lights add up, and a polished surface mirrors even one.
import type { Extent } from '../affine.js';
import { MAX_LIGHTS } from '../limits.js';
import type { Frame } from '../render/frame.js';
import { countOf, LightKind, LightRecord } from './records.js';

const TILES = 576;
const LEAST_TILE_PIXELS = 16;
/** The first and the last are unbounded, and take what lies before and beyond all that is seen. */
const SLICES = 24;
/** The grid is made coarser until no more than this many pairs of a light and a cluster have to be tried. */
const MOST_PAIRS = 2 ** 20;
const COARSER = 0.75;

/** A light in the camera's space, with Z as depth: the sphere around all that it reaches, and for a spot its cone. */
const Volume = { center: 0, radius: 3, apex: 4, axis: 7, cosine: 10, length: 11 } as const;

const clamp = (value: number, last: number): number => Math.min(Math.max(Math.floor(value), 0), last);

export class Clusters {
  columns = 1;
  rows = 1;
  slices = 1;
  /** The slice of a depth is `log2(depth + depthOffset) * sliceScale + sliceBias`. */
  depthOffset = 1;
  sliceScale = 0;
  sliceBias = 0;
  /** The lights to draw, by their records: first those that reach all of the view, and then those that the clusters list. */
  readonly order: number[] = [];
  everywhereCount = 0;
  /** Where each cluster's list starts, and where the last ends. Then the lists, of indices into `order`. */
  words = new Uint32Array(0);

  private slope = 0;
  private halfHeight = 0;
  private aspect = 1;
  private volumes = new Float64Array(0);
  private storage = new Uint32Array(0);
  /** Each is a cluster times `MAX_LIGHTS`, plus a light. */
  private pairs = new Uint32Array(0);
  private pairCount = 0;
  /** What `findSpan` found. */
  private first = 0;
  private last = 0;

  /** `seen` has the depths of the rows in view. Without `culls`, every light is taken to reach everything. */
  build(records: Float64Array, frame: Frame, seen: Extent, culls: boolean): void {
    const { camera, width, height } = frame;
    ({ slope: this.slope, halfHeight: this.halfHeight } = camera);
    this.aspect = width / height;
    const far = seen.isEmpty ? 1 : Math.max(Math.min(-seen.min[2], camera.far), 1e-30) * 1.01;
    const near = seen.isEmpty ? 0 : Math.max(-seen.max[2], camera.near) * 0.99;
    const count = this.sortOut(records, frame, near, far, culls);
    const tile = Math.max(Math.sqrt((width * height) / TILES), LEAST_TILE_PIXELS);
    let [fineness, pairs] = [count > 0 ? 1 : 0, 0];
    do {
      this.columns = Math.min(Math.ceil((width / tile) * fineness), TILES) || 1;
      this.rows = Math.min(Math.ceil((height / tile) * fineness), TILES) || 1;
      this.slice(Math.max(Math.round(SLICES * fineness), 3), Math.min(near, 0.99 * far), far);
      pairs = this.mostPairs(count);
      fineness *= COARSER;
    } while (pairs > MOST_PAIRS);
    if (pairs > this.pairs.length) this.pairs = new Uint32Array(Math.ceil(pairs * 1.5));
    this.pairCount = 0;
    for (let index = 0; index < count; index++) this.addPairs(index);
    this.writeLists();
  }

  /** Fills `order` and the volumes, and returns how many of those there are. */
  private sortOut(records: Float64Array, frame: Frame, near: number, far: number, culls: boolean): number {
    const { order } = this;
    const listed: number[] = [];
    order.length = 0;
    if (this.volumes.length < countOf(records) * Volume.length)
      this.volumes = new Float64Array(2 * countOf(records) * Volume.length);
    for (let light = 0; light < countOf(records); light++) {
      const from = light * LightRecord.length;
      const at = listed.length * Volume.length;
      if (!culls || records[from + LightRecord.kind] === LightKind.directional) {
        order.push(light);
        continue;
      }
      this.writeVolume(records, from, frame, at);
      if (this.encloses(at, near) && this.encloses(at, far)) order.push(light);
      else if (this.clustersOfBox(at, 1, 1, false) > 0) listed.push(light);
    }
    this.everywhereCount = order.length;
    for (const light of listed) order.push(light);
    return listed.length;
  }

  private writeVolume(records: Float64Array, from: number, { camera }: Frame, at: number): void {
    const { volumes } = this;
    const { viewFromWorld: view, eye } = camera;
    const range = records[from + LightRecord.range];
    const cosine =
      records[from + LightRecord.kind] === LightKind.spot ? records[from + LightRecord.outer] : -1;
    // The least sphere around a cone touches its rim, and for a narrow one its apex too.
    const isCone = cosine > 0 && range < Infinity;
    const ahead = !isCone ? 0 : cosine > Math.SQRT1_2 ? range / (2 * cosine) : range * cosine;
    for (let axis = 0; axis < 3; axis++) {
      let apex = 0;
      let along = 0;
      for (let i = 0; i < 3; i++) {
        const factor = axis === 2 ? -view[8 + i] : view[axis * 4 + i];
        apex += factor * (records[from + LightRecord.position + i] - eye[i]);
        along -= factor * records[from + LightRecord.back + i];
      }
      volumes[at + Volume.apex + axis] = apex;
      volumes[at + Volume.axis + axis] = along;
      volumes[at + Volume.center + axis] = apex + along * ahead;
    }
    volumes[at + Volume.radius] = isCone ? Math.max(ahead, range * Math.sqrt(1 - cosine * cosine)) : range;
    volumes[at + Volume.cosine] = cosine;
  }

  /** Whether a light with no cone to speak of reaches the whole of the view at that depth. */
  private encloses(at: number, depth: number): boolean {
    const { volumes } = this;
    const half = this.halfHeight + this.slope * depth;
    const x = Math.abs(volumes[at + Volume.center]) + half * this.aspect;
    const y = Math.abs(volumes[at + Volume.center + 1]) + half;
    const z = volumes[at + Volume.center + 2] - depth;
    return volumes[at + Volume.cosine] <= 0 && x * x + y * y + z * z <= volumes[at + Volume.radius] ** 2;
  }

  /** In perspective, slices grow with depth as the tiles do. An orthographic camera's are nearly even. */
  private slice(slices: number, near: number, far: number): void {
    this.slices = slices;
    this.depthOffset = this.slope > 0 ? far / 64 : 4 * far;
    this.sliceScale = (slices - 2) / Math.log2((far + this.depthOffset) / (near + this.depthOffset));
    this.sliceBias = 1 - Math.log2(near + this.depthOffset) * this.sliceScale;
  }

  private sliceOf(depth: number): number {
    return clamp(
      Math.log2(Math.max(depth, 0) + this.depthOffset) * this.sliceScale + this.sliceBias,
      this.slices - 1,
    );
  }

  private startOf(slice: number): number {
    if (slice === 0 || slice === this.slices) return slice === 0 ? 0 : Infinity;
    return Math.max(2 ** ((slice - this.sliceBias) / this.sliceScale) - this.depthOffset, 0);
  }

  /**
   * Finds which of `tiles` across the picture show anything within `radius` of `middle`, where the picture reaches out
   * by between `narrowest` and `widest`. Returns how many.
   */
  private findSpan(middle: number, radius: number, narrowest: number, widest: number, tiles: number): number {
    const [low, high] = [middle - radius, middle + radius];
    const from = low === 0 ? 0 : low / (low < 0 ? narrowest : widest);
    const to = high === 0 ? 0 : high / (high > 0 ? narrowest : widest);
    this.first = radius === Infinity ? 0 : clamp(((from + 1) / 2) * tiles, tiles);
    this.last = radius === Infinity ? tiles - 1 : Math.min(Math.floor(((to + 1) / 2) * tiles), tiles - 1);
    // A light that is not a number fails this too.
    return this.last >= this.first ? this.last - this.first + 1 : 0;
  }

  /** How many tiles, or with `isSliced` clusters, the box around a light's sphere touches. */
  private clustersOfBox(at: number, columns: number, rows: number, isSliced: boolean): number {
    const { volumes, aspect } = this;
    const [depth, radius] = [volumes[at + Volume.center + 2], volumes[at + Volume.radius]];
    if (!(depth + radius > 0)) return 0;
    const narrowest = this.halfHeight + this.slope * Math.max(depth - radius, 0);
    const widest = this.slope > 0 ? this.slope * (depth + radius) : this.halfHeight;
    return (
      this.findSpan(volumes[at + Volume.center], radius, narrowest * aspect, widest * aspect, columns) *
      this.findSpan(volumes[at + Volume.center + 1], radius, narrowest, widest, rows) *
      (isSliced ? this.sliceOf(depth + radius) - this.sliceOf(depth - radius) + 1 : 1)
    );
  }

  private mostPairs(count: number): number {
    let pairs = 0;
    for (let at = 0; at < count * Volume.length; at += Volume.length)
      pairs += this.clustersOfBox(at, this.columns, this.rows, true);
    return pairs;
  }

  /** Narrows the sphere to a disc for each slice, and that to a span for each row. */
  private addPairs(index: number): void {
    const { volumes, columns, rows, aspect, pairs } = this;
    const at = index * Volume.length;
    const x = volumes[at + Volume.center];
    const y = volumes[at + Volume.center + 1];
    const depth = volumes[at + Volume.center + 2];
    const radius = volumes[at + Volume.radius];
    const light = this.everywhereCount + index;
    const lastSlice = this.sliceOf(depth + radius);
    for (let slice = this.sliceOf(depth - radius); slice <= lastSlice; slice++) {
      const near = Math.max(this.startOf(slice), depth - radius);
      const far = Math.min(this.startOf(slice + 1), depth + radius);
      const disc = radius * radius - Math.max(near - depth, depth - far, 0) ** 2;
      const narrowest = this.halfHeight + this.slope * near;
      const widest = this.slope > 0 ? this.slope * far : this.halfHeight;
      const hasCone = volumes[at + Volume.cosine] > 0 && far < Infinity;
      if (this.findSpan(y, Math.sqrt(disc), narrowest, widest, rows) === 0) continue;
      for (let row = this.first, lastRow = this.last; row <= lastRow; row++) {
        const [low, high] = [(2 * row) / rows - 1, (2 * row + 2) / rows - 1];
        const bottom = low * (low < 0 ? widest : narrowest);
        const top = high * (high > 0 ? widest : narrowest);
        const half = Math.sqrt(disc - Math.max(bottom - y, y - top, 0) ** 2);
        if (this.findSpan(x, half, narrowest * aspect, widest * aspect, columns) === 0) continue;
        for (let column = this.first; column <= this.last; column++) {
          if (hasCone) {
            const [from, to] = [(2 * column) / columns - 1, (2 * column + 2) / columns - 1];
            const left = aspect * from * (from < 0 ? widest : narrowest);
            const right = aspect * to * (to > 0 ? widest : narrowest);
            if (this.missesCone(at, left, right, bottom, top, near, far)) continue;
          }
          pairs[this.pairCount++] = ((slice * rows + row) * columns + column) * MAX_LIGHTS + light;
        }
      }
    }
  }

  /** Whether the sphere around a box lies outside a spot's cone. */
  private missesCone(
    at: number,
    left: number,
    right: number,
    bottom: number,
    top: number,
    near: number,
    far: number,
  ): boolean {
    const { volumes } = this;
    const x = (left + right) / 2 - volumes[at + Volume.apex];
    const y = (bottom + top) / 2 - volumes[at + Volume.apex + 1];
    const z = (near + far) / 2 - volumes[at + Volume.apex + 2];
    const radius = Math.sqrt((right - left) ** 2 + (top - bottom) ** 2 + (far - near) ** 2) / 2;
    const along =
      x * volumes[at + Volume.axis] + y * volumes[at + Volume.axis + 1] + z * volumes[at + Volume.axis + 2];
    const aside = Math.sqrt(Math.max(x * x + y * y + z * z - along * along, 0));
    const cosine = volumes[at + Volume.cosine];
    return along < -radius || aside * cosine - along * Math.sqrt(1 - cosine * cosine) > radius;
  }

  /** A counting sort of the pairs. It keeps the lights in order, so that each cluster sums them alike. */
  private writeLists(): void {
    const { pairs, pairCount } = this;
    const count = this.columns * this.rows * this.slices;
    const length = count + 1 + pairCount;
    if (length > this.storage.length) this.storage = new Uint32Array(Math.ceil(length * 1.5));
    const words = this.storage.subarray(0, length).fill(0, 0, count + 1);
    for (let pair = 0; pair < pairCount; pair++) words[Math.floor(pairs[pair] / MAX_LIGHTS)]++;
    for (let cluster = 0, end = count + 1; cluster <= count; cluster++) {
      end += words[cluster];
      words[cluster] = end;
    }
    for (let pair = pairCount - 1; pair >= 0; pair--)
      words[--words[Math.floor(pairs[pair] / MAX_LIGHTS)]] = pairs[pair] % MAX_LIGHTS;
    this.words = words;
  }
}
