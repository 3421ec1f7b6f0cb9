// Draws a view's shadow maps into one depth texture, and tells the shaders where they are. The sun's maps lie at the top,
// two in a row, and the lamps' under them. A single map of the sun is the whole texture, and is cheaper to look up.
import {
  type BindGroupHandle,
  BufferUsage,
  definePassTask,
  type Output,
  TextureUsage,
  t,
} from '../../core.js';
import type { GraphBuilder, GraphTexture, PassResources } from '../../render-graph/index.js';
import type { PassList } from '../render/draw-lists.js';
import { DRAWS_WORTH_A_TASK, type Drawing } from '../render/drawing.js';
import { drawMeshes, meshesType } from '../render/draws.js';
import type { Frame } from '../render/frame.js';
import { Mode, SHADOW_FORMAT } from '../render/pipelines.js';
import type { FrameUniforms } from '../render/uniforms.js';
import type { ViewLists } from '../render/view-lists.js';
import { LightFeature } from '../shaders/lights.js';
import { MAX_CASCADES } from '../shaders/shadows.js';
import { FrameStruct, LampStruct } from '../shaders/structs.js';
import type { LampShadows } from './lamp-shadows.js';
import type { SunShadows } from './sun-shadows.js';

const { at } = FrameStruct;
/** Each tile is drawn with a copy of the frame's uniforms, at a multiple of any device's offset alignment. */
const COPY_FLOATS = Math.ceil(FrameStruct.floats / 64) * 64;

const tileArgs = {
  tiles: t.array(
    t.struct({ x: t.u32, y: t.u32, size: t.u32, frame: t.bindGroup, meshes: t.optional(meshesType) }),
  ),
};

function recordTiles(pass: Parameters<typeof drawMeshes>[0], { tiles }: Output<typeof tileArgs>): void {
  for (const { x, y, size, frame, meshes } of tiles) {
    pass.setViewport(x, y, size, size, 0, 1);
    pass.setScissorRect(x, y, size, size);
    drawMeshes(pass, frame, meshes);
  }
}

const tilesPass = definePassTask({ name: 'ShadowTiles', kind: 'render', args: tileArgs, run: recordTiles });

interface Tile {
  readonly x: number;
  readonly y: number;
  readonly size: number;
  readonly casters: PassList;
}

export class ShadowAtlas {
  /** The bits of `LightFeature` that its look-ups need. */
  features = 0;

  private readonly drawing: Drawing;
  private readonly sun: SunShadows;
  private readonly lamps: LampShadows;
  private width = 1;
  private height = 1;
  private lampsTop = 0;
  private lampColumns = 1;

  constructor(drawing: Drawing, { sun, lamps }: ViewLists) {
    this.drawing = drawing;
    this.sun = sun;
    this.lamps = lamps;
  }

  private get isTiled(): boolean {
    return this.sun.maps.length > 1 || this.lamps.tileCount > 0;
  }

  /** Lays the maps out. Call it once the uniforms have been filled. */
  writeUniforms({ hasShadows }: Frame, { values, unit }: FrameUniforms): void {
    const { sun, lamps, isTiled } = this;
    const { maps } = sun;
    const sunSize = maps[0]?.size ?? 0;
    this.lampsTop = Math.ceil(maps.length / 2) * sunSize;
    this.width = Math.max(
      Math.min(maps.length, 2) * sunSize,
      Math.ceil(Math.sqrt(lamps.tileCount)) * lamps.size,
      1,
    );
    this.lampColumns = Math.floor(this.width / lamps.size) || 1;
    this.height = Math.max(this.lampsTop + Math.ceil(lamps.tileCount / this.lampColumns) * lamps.size, 1);
    this.features =
      (!hasShadows ? LightFeature.unshadowedSun : isTiled ? LightFeature.cascades : 0) |
      (lamps.tileCount > 0 ? LightFeature.lamps : 0);
    values[at.shadowAtlas] = 1 / this.width;
    values[at.shadowAtlas + 1] = 1 / this.height;
    values[at.shadowAtlas + 2] = sunSize;
    if (isTiled) {
      this.writeCascades(values, unit);
      this.writeLamps(values);
    } else if (maps.length > 0) {
      maps[0].writeMatrix(values, at.shadowFromRender, sun.sunFromWorld, unit);
      values[at.sunDirection + 3] = maps[0].texel / unit;
    }
  }

  /** `frameGroup` has the view's own uniforms. */
  addPass(
    builder: GraphBuilder,
    frame: Frame,
    uniforms: FrameUniforms,
    frameGroup: () => BindGroupHandle,
  ): GraphTexture {
    const { drawing } = this;
    const texture = builder.createTexture({
      label: 'shadow map',
      size: [this.width, this.height],
      format: SHADOW_FORMAT,
      usage: TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING,
    });
    const casters = this.sun.maps[0]?.casters;
    if (this.isTiled && (casters || this.lamps.faces.length > 0))
      this.addTiles(builder, frame, uniforms, texture);
    else {
      const pass = { label: 'Shadow map', depthStencilAttachment: { texture, depthClearValue: 0 } };
      drawing.addPass(builder, pass, casters?.drawCount ?? 0, () => ({
        frame: frameGroup(),
        opaque: casters && drawing.meshesOf(casters, Mode.shadow),
      }));
    }
    return texture;
  }

  private addTiles(
    builder: GraphBuilder,
    { camera }: Frame,
    { values, unit }: FrameUniforms,
    texture: GraphTexture,
  ): void {
    const { drawing, sun, lamps, lampColumns } = this;
    const copies = new Float32Array((sun.maps.length + lamps.faces.length) * COPY_FLOATS);
    const tiles: Tile[] = [];
    /** Returns where its matrix goes. */
    const addTile = (tile: Tile): number => {
      const start = (tiles.push(tile) - 1) * COPY_FLOATS;
      copies.set(values, start);
      return start + at.shadowFromRender;
    };
    for (const [index, map] of sun.maps.entries()) {
      const { size, casters } = map;
      const tile = { x: (index & 1) * size, y: (index >> 1) * size, size, casters };
      map.writeMatrix(copies, addTile(tile), sun.sunFromWorld, unit);
    }
    for (const face of lamps.faces) {
      const [index, { size }] = [face.lamp.firstTile + face.side, lamps];
      const [x, y] = [(index % lampColumns) * size, this.lampsTop + Math.floor(index / lampColumns) * size];
      face.writeMatrix(copies, addTile({ x, y, size, casters: face.casters }), camera.eye, unit);
    }
    const buffer = builder.createBuffer({
      label: 'shadow frames',
      size: (MAX_CASCADES + lamps.tileCount) * COPY_FLOATS * 4,
      usage: BufferUsage.UNIFORM | BufferUsage.COPY_DST,
    });
    builder.addPass({
      label: 'Shadow frames',
      writes: [buffer],
      record: (immediate, resources) => immediate.writeBuffer(resources.buffer(buffer), 0, copies),
    });
    const args = (resources: PassResources): Output<typeof tileArgs> => ({
      tiles: tiles.map(({ x, y, size, casters }, index) => ({
        x,
        y,
        size,
        frame: drawing.copiedFrameGroup(resources, resources.buffer(buffer), index * COPY_FLOATS * 4),
        meshes: drawing.meshesOf(casters, Mode.shadow),
      })),
    });
    const pass = {
      label: 'Shadow map',
      reads: [buffer],
      depthStencilAttachment: { texture, depthClearValue: 0 },
    };
    if (tiles.reduce((count, { casters }) => count + casters.drawCount, 0) >= DRAWS_WORTH_A_TASK)
      builder.addRenderPass({ ...pass, task: tilesPass, args });
    else
      builder.addRenderPass({
        ...pass,
        record: (encoder, resources) => recordTiles(encoder, args(resources)),
      });
  }

  private writeCascades(values: Float32Array, unit: number): void {
    const { maps, sunFromWorld } = this.sun;
    if (maps.length === 0) return;
    for (let i = 0; i < 9; i++)
      values[at.shadowFromRender + (i % 3) * 4 + Math.floor(i / 3)] = sunFromWorld[i + Math.floor(i / 3)];
    for (const [index, { width, depth, centerX, centerY, farZ, texel, end }] of maps.entries()) {
      values.set([unit / width, -unit / width, unit / depth, texel / unit], at.cascadeScales + index * 4);
      values.set(
        [0.5 - centerX / width, 0.5 + centerY / width, -farZ / depth],
        at.cascadeOffsets + index * 4,
      );
      if (index < maps.length - 1) values[at.cascadeEnds + index] = unit / end;
    }
  }

  private writeLamps(values: Float32Array): void {
    const { lamps, size } = this.lamps;
    values.set([size, this.lampColumns, this.lampsTop], at.lampTiles);
    for (const [index, { rotations, slope, firstTile }] of lamps.entries()) {
      const start = at.lamps + index * LampStruct.floats;
      const [rotation] = rotations;
      values.set([...rotation.subarray(0, 3), slope], start + LampStruct.at.right);
      values.set([...rotation.subarray(4, 7), firstTile], start + LampStruct.at.up);
      values.set([...rotation.subarray(8, 11), Number(rotations.length > 1)], start + LampStruct.at.back);
    }
  }
}
