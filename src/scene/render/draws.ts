// Records a pass's draws, on any thread. It runs for each draw of each frame, and allocates nothing (benchmark: crowd).
import {
  type BindGroupHandle,
  type Block,
  type BufferHandle,
  type DrawEncoder,
  defineDrawLoop,
  definePassTask,
  heap,
  type Output,
  type RenderPassEncoder,
  type RenderPipelineHandle,
  setting,
  t,
} from '../../core.js';
import { Draw } from '../kernels/layouts.js';
import { Batch, type Batches } from './batches.js';
import type { PassList } from './draw-lists.js';
import { Group, VertexBinding } from './layouts.js';
import { Mode, type Pipelines } from './pipelines.js';

/** For each state and winding, a pass has two pipelines: for back faces that are drawn first, or 0, and for the rest. A state that it leaves out has neither. */
const pipelinesAt = (state: number, key: number): number => (state * 2 + (key & 1)) * 2;

const meshArgs = {
  draws: t.block(Int32Array),
  count: t.u32,
  batches: t.block(Int32Array),
  pipelines: t.int32Array,
  instances: t.buffer,
  defaults: t.buffer,
  /** Draws only one triangle of each. */
  isWarmUp: t.bool,
};
export const meshesType = t.struct(meshArgs);
type Meshes = Output<typeof meshArgs>;
type Encoder = Omit<RenderPassEncoder, 'end'>;

/** `bound` is the batch before it, or -1. */
function bindBatch(pass: DrawEncoder, words: Int32Array, at: number, bound: number): void {
  const buffer = words[at + Batch.buffer] as BufferHandle;
  const material = words[at + Batch.material] as BindGroupHandle;
  const alphaOffset = words[at + Batch.alphaOffset];
  // The RHI drops a repeated bind only if it has no offsets.
  if (
    bound < 0 ||
    material !== words[bound + Batch.material] ||
    alphaOffset !== words[bound + Batch.alphaOffset]
  )
    pass.setBindGroup(Group.material, material, alphaOffset);
  if (words[at + Batch.deformGroup] !== 0)
    pass.setBindGroup(Group.deform, words[at + Batch.deformGroup] as BindGroupHandle);
  pass.setVertexBuffer(
    VertexBinding.shape,
    words[at + Batch.shapeBuffer] as BufferHandle,
    words[at + Batch.shapeOffset],
  );
  if (words[at + Batch.surfaceOffset] >= 0)
    pass.setVertexBuffer(VertexBinding.surface, buffer, words[at + Batch.surfaceOffset]);
  pass.setIndexBuffer(buffer, words[at + Batch.hasWideIndices] ? 'uint32' : 'uint16');
}

function drawRange(
  pass: DrawEncoder,
  frame: BindGroupHandle,
  args: Meshes,
  begin: number,
  end: number,
): void {
  const { pipelines, isWarmUp } = args;
  const draws = heap.view(args.draws);
  const batches = heap.view(args.batches);
  pass.setBindGroup(Group.frame, frame);
  pass.setVertexBuffer(VertexBinding.instances, args.instances);
  pass.setVertexBuffer(VertexBinding.defaults, args.defaults);
  for (let at = begin * Draw.length, bound = -1; at < end * Draw.length; at += Draw.length) {
    const key = draws[at + Draw.key];
    const batch = (key >> 1) * Batch.length;
    const pair = pipelinesAt(batches[batch + Batch.state], key);
    // WebGPU warns of an empty draw.
    if (batches[batch + Batch.indexCount] === 0 || pipelines[pair + 1] === 0) continue;
    if (batch !== bound) bindBatch(pass, batches, batch, bound);
    bound = batch;
    for (let side = pipelines[pair] === 0 ? 1 : 0; side < 2; side++) {
      pass.setPipeline(pipelines[pair + side] as RenderPipelineHandle);
      pass.drawIndexed(
        isWarmUp ? Math.min(batches[batch + Batch.indexCount], 3) : batches[batch + Batch.indexCount],
        isWarmUp ? 1 : draws[at + Draw.instanceCount],
        batches[batch + Batch.firstIndex],
        0,
        draws[at + Draw.firstInstance],
      );
    }
  }
}

const drawLoop = defineDrawLoop({
  name: 'SceneDraws',
  args: { frame: t.bindGroup, meshes: meshesType },
  run: (pass, { frame, meshes }, begin, end) => drawRange(pass, frame, meshes, begin, end),
});

export function drawMeshes(pass: Encoder, frame: BindGroupHandle, meshes: Meshes | undefined): void {
  if (meshes === undefined) return;
  // A list that would not be split is spared the trip through the loop's codec.
  if (meshes.count < setting('rhi.minItemsPerRecorder')) drawRange(pass, frame, meshes, 0, meshes.count);
  else pass.drawParallel(drawLoop, meshes.count, { frame, meshes });
}

const floorArgs = { pipeline: t.renderPipeline, group: t.optional(t.bindGroup) };
export type Floor = Output<typeof floorArgs>;

/** They are drawn in this order. The floor's frame group has neither an environment nor a backdrop. */
const passArgs = {
  frame: t.bindGroup,
  opaque: t.optional(meshesType),
  floor: t.optional(t.struct({ ...floorArgs, frame: t.bindGroup })),
  blended: t.optional(meshesType),
  isWarmUp: t.optional(t.bool),
};
export type PassArgs = Partial<Output<typeof passArgs>> & { readonly frame: BindGroupHandle };

export function recordPass(pass: Encoder, { frame, opaque, floor, blended, isWarmUp }: PassArgs): void {
  if (isWarmUp) pass.setScissorRect(0, 0, 1, 1);
  drawMeshes(pass, frame, opaque);
  if (floor !== undefined) {
    pass.setPipeline(floor.pipeline);
    pass.setBindGroup(Group.frame, floor.frame);
    if (floor.group !== undefined) pass.setBindGroup(Group.material, floor.group);
    pass.draw(4);
  }
  drawMeshes(pass, frame, blended);
}

export const scenePass = definePassTask({
  name: 'ScenePass',
  kind: 'render',
  args: passArgs,
  run: recordPass,
});

export function hasGlass({ drawCount, draws }: PassList, { batches }: Batches, made: Pipelines): boolean {
  for (let at = 0; made.hasGlass && at < drawCount * Draw.length; at += Draw.length)
    if (made.isGlass(batches.words[(draws.words[at + Draw.key] >> 1) * Batch.length + Batch.state]))
      return true;
  return false;
}

/** What a worker needs to record a list's draws. It makes the pipelines that they are the first to use. */
export function meshArgsOf(
  list: PassList,
  { batches }: Batches,
  made: Pipelines,
  passMode: number,
  defaults: BufferHandle,
): Meshes | undefined {
  const { drawCount: count, draws } = list;
  if (count === 0) return undefined;
  const pipelines = new Int32Array(pipelinesAt(made.stateCount, 0));
  for (let at = 0; at < count * Draw.length; at += Draw.length) {
    const key = draws.words[at + Draw.key];
    const state = batches.words[(key >> 1) * Batch.length + Batch.state];
    const pair = pipelinesAt(state, key);
    if (pipelines[pair + 1] !== 0 || !made.isDrawn(state, passMode)) continue;
    // The shadow pass draws both sides alike.
    const mode = key & 1 && !(passMode & Mode.shadow) ? passMode | Mode.mirrored : passMode;
    if (mode & Mode.blended && made.drawsTwice(state))
      pipelines[pair] = made.forState(state, mode | Mode.backFaces);
    pipelines[pair + 1] = made.forState(state, mode);
  }
  return {
    draws: draws.block as Block<Int32Array>,
    count,
    batches: batches.block as Block<Int32Array>,
    pipelines,
    instances: list.instances,
    defaults,
    isWarmUp: made.isWarmingUp,
  };
}
