// Draws one view's soft floor shadow into a map, which is kept until what it shows has changed.
import { type BufferHandle, BufferUsage, device, type TextureHandle, TextureUsage } from '../../core.js';
import type { GraphBuilder, GraphTexture, PassResources } from '../../render-graph/index.js';
import { isRefused } from '../owned.js';
import { createFrameBuffer, type Drawing } from '../render/drawing.js';
import type { Floor } from '../render/draws.js';
import type { ViewRequest } from '../render/frame.js';
import { Mode, SHADOW_FORMAT } from '../render/pipelines.js';
import type { ViewLists } from '../render/view-lists.js';
import { CONTACT_LAYERS, ContactStruct } from '../shaders/contact.js';
import { softFloorWgsl } from '../shaders/floor.js';
import { FrameStruct, ViewStruct } from '../shaders/structs.js';
import type { Rows } from '../skeletal/rows.js';
import { type ContactMap, REACH } from './contact-fit.js';
import { CONTACT_FORMAT } from './contact-pipelines.js';

const USAGE = TextureUsage.RENDER_ATTACHMENT | TextureUsage.TEXTURE_BINDING;
/** In texels. With less, the texels would show. */
const LEAST_BLUR = 0.9;

const depthRangeOf = ({ scale, sunk }: ContactMap): number => sunk + scale * CONTACT_LAYERS.heights[3];

/** The view's uniforms, but with render space around the map, so that the camera has no part in it. */
function frameValuesOf(map: ContactMap, view: Float32Array): Float32Array {
  const { centerX, centerZ, floor, columns, rows, texel, scale, sunk } = map;
  const { at } = FrameStruct;
  const values = view.slice();
  const unit = 2 ** Math.ceil(Math.log2(scale));
  const origin = [centerX, floor, centerZ];
  values.set([...origin, 1 / unit], at.eye);
  for (let i = 0; i < 3; i++) values[at.eyeRemainder + i] = origin[i] - values[at.eye + i];
  const range = depthRangeOf(map);
  const [across, along] = [(2 * unit) / (columns * texel), (-2 * unit) / (rows * texel)];
  const matrix = [across, 0, 0, 0, 0, 0, -unit / range, 0, 0, along, 0, 0, 0, 0, 1 - sunk / range, 1];
  values[at.isContactMap] = 1;
  values.set(matrix, at.shadowFromRender);
  return values;
}

function parametersOf(map: ContactMap): Float32Array {
  const { scale, texel, sunk } = map;
  const { at } = ContactStruct;
  const values = new Float32Array(ContactStruct.floats);
  const range = depthRangeOf(map);
  const radius = Math.max(Math.ceil((REACH * scale) / texel), 3);
  for (let layer = 0; layer < 4; layer++) {
    const height = CONTACT_LAYERS.heights[layer] * scale;
    values[at.heightPerDepth + layer] = -range / height;
    values[at.heightAtZero + layer] = (range - sunk) / height;
    const falloff = -0.5 / Math.max((CONTACT_LAYERS.blurs[layer] * scale) / texel, LEAST_BLUR) ** 2;
    values[at.firstRatio + layer] = Math.exp(falloff);
    values[at.tail + layer] = Math.exp(falloff * radius ** 2);
  }
  values[at.radius] = radius;
  return values;
}

export class ContactShadow {
  private readonly drawing: Drawing;
  private buffer = 0 as BufferHandle;
  private kept: { readonly texture: TextureHandle; readonly map: ContactMap } | undefined;
  private inputs: readonly unknown[] = [];

  constructor(drawing: Drawing) {
    this.drawing = drawing;
  }

  get isRefused(): boolean {
    return isRefused(this.buffer) || isRefused(this.kept?.texture ?? 0);
  }

  /** Returns the map, if there is a shadow. `uniforms` are the view's. */
  addPasses(
    builder: GraphBuilder,
    rows: Rows,
    { frame, revision }: ViewRequest,
    lists: ViewLists,
    uniforms: Float32Array,
  ): GraphTexture | undefined {
    const { map } = lists.contact;
    if (map === undefined) return undefined;
    const { batches, pipelines } = this.drawing;
    const inputs = [rows.revision, batches.revision, revision, frame.layers, ...Object.values(map)];
    // A user's material may move its vertices or its holes with the time and the camera.
    if (pipelines.hasUsersCode) inputs.push(...uniforms.subarray(0, ViewStruct.floats));
    const old = this.kept?.texture;
    const texture = this.textureFor(map);
    const target = builder.importTexture(texture);
    if (texture !== old || inputs.some((value, index) => value !== this.inputs[index]))
      this.addBlur(builder, map, this.addHeights(builder, rows, map, lists, uniforms), target);
    this.inputs = inputs;
    return target;
  }

  /** How the base pass draws the floor with that map. */
  floorOf(resources: PassResources, map: GraphTexture, samples: 1 | 4): Floor {
    const { contact, pipelines } = this.drawing;
    const { layout, sampler } = contact.forFloor('contact shadow');
    const entries = [
      { binding: 0, texture: map },
      { binding: 1, sampler },
    ];
    return {
      pipeline: pipelines.forFloor(softFloorWgsl, samples, layout),
      group: resources.bindGroup({ layout, entries }),
    };
  }

  /** Has the next frame draw it again. */
  invalidate(): void {
    this.inputs = [];
  }

  /** It can be used again. */
  release(): void {
    if (this.buffer) device.release(this.buffer);
    if (this.kept) device.release(this.kept.texture);
    this.buffer = 0 as BufferHandle;
    this.kept = undefined;
  }

  private textureFor(map: ContactMap): TextureHandle {
    const { kept: old } = this;
    if (old?.map.columns === map.columns && old.map.rows === map.rows && !isRefused(old.texture))
      return old.texture;
    const size = [map.columns, map.rows] as const;
    const texture = device.createTexture({
      label: 'contact shadow',
      size,
      format: CONTACT_FORMAT,
      usage: USAGE,
    });
    this.kept = { texture, map };
    if (old) device.release(old.texture);
    return texture;
  }

  /** Draws the casters' depth from below, with four samples for each texel of the map. */
  private addHeights(
    builder: GraphBuilder,
    rows: Rows,
    map: ContactMap,
    { contactCasters: casters }: ViewLists,
    uniforms: Float32Array,
  ): GraphTexture {
    const { drawing } = this;
    this.buffer ||= createFrameBuffer();
    drawing.addUploads(builder, this.buffer, frameValuesOf(map, uniforms), rows, [casters]);
    const size = [2 * map.columns, 2 * map.rows] as const;
    const texture = builder.createTexture({
      label: 'contact heights',
      size,
      format: SHADOW_FORMAT,
      usage: USAGE,
    });
    const pass = { label: 'Contact heights', depthStencilAttachment: { texture, depthClearValue: 0 } };
    drawing.addPass(builder, pass, casters.drawCount, (resources) => ({
      frame: drawing.frameGroup(resources, this.buffer),
      opaque: drawing.meshesOf(casters, Mode.shadow),
    }));
    return texture;
  }

  private addBlur(builder: GraphBuilder, map: ContactMap, heights: GraphTexture, target: GraphTexture): void {
    const values = parametersOf(map);
    const usage = BufferUsage.UNIFORM | BufferUsage.COPY_DST;
    const buffer = builder.createBuffer({ label: 'contact shadow', size: values.byteLength, usage });
    builder.addPass({
      label: 'Contact parameters',
      writes: [buffer],
      record: (immediate, resources) => immediate.writeBuffer(resources.buffer(buffer), 0, values),
    });
    const create = (...size: [number, number]): GraphTexture =>
      builder.createTexture({ label: 'contact layers', size, format: CONTACT_FORMAT, usage: USAGE });
    const [layers, turned] = [create(map.columns, map.rows), create(map.rows, map.columns)];
    const steps = [
      ['layers', heights, layers],
      ['blur', layers, turned],
      ['blur', turned, target],
    ] as const;
    for (const [name, source, texture] of steps) {
      const { layout, pipeline } = this.drawing.contact.forPass(name);
      const entries = [
        { binding: 0, buffer },
        { binding: 1, texture: source },
      ];
      builder.addRenderPass({
        label: `Contact ${name}`,
        reads: [buffer, source],
        colorAttachments: [{ texture, loadOp: 'clear' }],
        record: (pass, resources) => {
          pass.setPipeline(pipeline);
          pass.setBindGroup(0, resources.bindGroup({ layout, entries }));
          if (this.drawing.pipelines.isWarmingUp) pass.setScissorRect(0, 0, 1, 1);
          pass.draw(3);
        },
      });
    }
  }
}
