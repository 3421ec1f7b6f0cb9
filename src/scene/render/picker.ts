// Finds what a view shows at one pixel, by drawing that pixel again with row numbers for colours. The materials' own
// code runs, so the answer follows skins, moved vertices and holes. Only the rows along the pixel's ray are drawn.
import { type BufferHandle, device, type ImmediateList, type Readback, TextureUsage } from '../../core.js';
import { RenderGraph } from '../../render-graph/index.js';
import { facingAffine } from '../affine.js';
import { isRefused } from '../owned.js';
import type { Rows } from '../skeletal/rows.js';
import { boundsAddressOf, cull } from './culler.js';
import { fillLists, PassList } from './draw-lists.js';
import { createFrameBuffer, type Drawing } from './drawing.js';
import type { Frame } from './frame.js';
import { DEPTH_FORMAT, Mode, PICK_FORMAT } from './pipelines.js';
import { FrameUniforms } from './uniforms.js';
import { Visibility } from './visibility.js';

/** The words that are read back: the row plus 1, or 0 for nothing, and as three floats the way from the eye to it. */
export const Picked = { row: 0, offset: 1 } as const;

/** A camera that sees the pixel, and half a pixel more on each side. */
function narrowTo(frame: Frame, x: number, y: number): Frame {
  const { width, height, camera } = frame;
  const { viewFromWorld: view, slope, halfHeight } = camera;
  const [right, up] = [(2 * x + 1 - width) / height, (height - 2 * y - 1) / height];
  const aside = [0, 1, 2].map((axis) => view[axis] * right + view[4 + axis] * up);
  const back = aside.map((value, axis) => view[8 + axis] - value * slope);
  const narrow = {
    viewFromWorld: facingAffine(back, view.subarray(4, 7)),
    eye: camera.eye.map((value, axis) => value + aside[axis] * halfHeight),
    slope: (2 * slope) / height,
    halfHeight: (2 * halfHeight) / height,
    near: 0,
    far: Infinity,
  };
  return { ...frame, width: 1, height: 1, camera: narrow };
}

export class Picker {
  private readonly drawing: Drawing;
  private readonly graph = new RenderGraph();
  private readonly visibility = new Visibility();
  private readonly uniforms = new FrameUniforms();
  /** The shadow pass's is the list that takes opaque and blended meshes alike. */
  private readonly list = new PassList('shadow');
  private buffer = 0 as BufferHandle;

  constructor(drawing: Drawing) {
    this.drawing = drawing;
  }

  pick(immediate: ImmediateList, rows: Rows, frame: Frame, x: number, y: number): Readback {
    const { drawing, visibility, uniforms, list } = this;
    const { batches } = drawing;
    if (list.isRefused || isRefused(this.buffer)) this.release();
    this.buffer ||= createFrameBuffer();
    cull([visibility.aim(narrowTo(frame, x, y))], rows, batches.rowsEnd);
    visibility.measure();
    const job = list.prepare(batches, visibility.culler);
    if (job) fillLists(batches, boundsAddressOf(rows), [job]);
    uniforms.fill(frame, visibility);
    uniforms.writeView(frame);
    uniforms.zoomTo(frame, x, y);
    let readback: Readback | undefined;
    this.graph.run(immediate, (builder) => {
      const { RENDER_ATTACHMENT: usage, COPY_SRC } = TextureUsage;
      const size = [1, 1] as const;
      const picked = builder.createTexture({
        label: 'picked',
        size,
        format: PICK_FORMAT,
        usage: usage | COPY_SRC,
      });
      const depth = builder.createTexture({ label: 'picked depth', size, format: DEPTH_FORMAT, usage });
      drawing.addUploads(builder, this.buffer, uniforms.values, rows, [list]);
      const pass = {
        label: 'Pick',
        colorAttachments: [{ texture: picked, clearValue: [0, 0, 0, 0] }],
        depthStencilAttachment: { texture: depth, depthClearValue: 0 },
      };
      drawing.addPass(builder, pass, list.drawCount, (resources) => ({
        frame: drawing.frameGroup(resources, this.buffer),
        opaque: drawing.meshesOf(list, Mode.pick),
      }));
      builder.addPass({
        label: 'Read picked',
        reads: [picked],
        sideEffect: true,
        record(rhi, resources) {
          readback = rhi.readTexture(resources.texture(picked));
        },
      });
    });
    return readback as Readback;
  }

  /** It can be used again. */
  release(): void {
    this.graph.release();
    this.list.release();
    this.visibility.culler.free();
    if (this.buffer) device.release(this.buffer);
    this.buffer = 0 as BufferHandle;
  }
}
