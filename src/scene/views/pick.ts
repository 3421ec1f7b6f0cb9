// The game thread's side of picking: from the row that the GPU found, back to an instance and its node.
import { enqueue, syncScope } from '../../core.js';
import type { SceneContext } from '../game/scene-context.js';
import type { AddedModel } from '../game/scene-model.js';
import { pickPixel } from '../render/commands.js';
import type { Frame } from '../render/frame.js';
import { Picked } from '../render/picker.js';
import type { Hit } from './api.js';

export async function pick(
  context: SceneContext,
  models: Iterable<AddedModel>,
  frame: Frame,
  x: number,
  y: number,
): Promise<Hit | null> {
  const { renders } = context;
  // Rows may have other owners by the time that the answer comes.
  const pages = [...models].flatMap((model) =>
    model.pages.pages.filter(({ handle }) => handle !== undefined).map((page) => ({ ...page, model })),
  );
  const owners = new Map(
    [...context.components].flatMap((host) => [...host.meshes].map(({ row }) => [row, host] as const)),
  );
  let answer: Promise<Uint8Array> | undefined;
  syncScope(() => {
    answer = enqueue(pickPixel, { scene: context.id, frame, x, y });
  });
  const { buffer } = (await (answer as Promise<Uint8Array>)).slice();
  const row = new Uint32Array(buffer)[Picked.row] - 1;
  if (row < 0) return null;
  const offset = new Float32Array(buffer, Picked.offset * 4);
  const { eye } = frame.camera;
  const point = [eye[0] + offset[0], eye[1] + offset[1], eye[2] + offset[2]] as const;
  const page = pages.find((each) => row >= each.row && row < each.row + each.capacity * each.model.partCount);
  if (page === undefined) {
    const host = owners.get(row);
    return host && context.components.has(host)
      ? { instance: null, node: null, component: host.component, point }
      : null;
  }
  const { model, slot, capacity } = page;
  const instance = model.instanceAt(slot + ((row - page.row) % capacity), renders);
  return instance
    ? { instance, node: model.nodeOfPart(Math.floor((row - page.row) / capacity)), component: null, point }
    : null;
}
