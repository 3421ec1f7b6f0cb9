// The public `device`. device-api.ts documents its members.
import { KnownKeys } from '../base/keys.js';
import { needsIsolation } from '../memory/peer.js';
import { createEvent } from '../tasks/events.js';
import { rhiContext } from './context.js';
import { descriptorKeys, labelKeys, querySetKeys, samplerKeys } from './descriptor-keys.js';
import type { Device } from './device-api.js';
import { MessageKind } from './mailbox.js';
import { restrict } from './profile.js';
import { createListRow, ListKind, statusOf } from './record/list-row.js';
import { discardList, openList, recordList } from './record/record-list.js';
import { createRenderBundle } from './record/render-bundle.js';
import { bytesOf } from './resources/checker.js';
import { Creation } from './resources/create.js';
import {
  createBindGroupLayout,
  createComputePipeline,
  createRenderPipeline,
  createShader,
  getBindGroupLayout,
} from './resources/create-pipelines.js';
import { describeBindGroup } from './resources/describe-bindings.js';
import { describeBuffer, describeQuerySet, describeSampler } from './resources/describe-data.js';
import { checkTextureContents, describeTexture } from './resources/describe-textures.js';
import { changeCount, changeHolds, dropHolds, hasFailed, isLive } from './resources/lifetime.js';

const recordKeys = new KnownKeys<{ keepOpen?: boolean }>({ keepOpen: 'flag' });

function keepsOpen(options: { keepOpen?: boolean } | undefined): boolean {
  if (options !== undefined) recordKeys.check(options, 'recording an RHI list');
  return options?.keepOpen ?? false;
}

function listLabel(descriptor: { label?: string } | undefined): string {
  if (descriptor !== undefined) labelKeys.check(descriptor, 'a new RHI list', 'RP_BAD_DESCRIPTOR');
  return String(descriptor?.label ?? '');
}

/**
 * The GPU, from any thread of a runtime that has a back end. It creates resources and RHI lists, and counts references.
 *
 * @example
 * const vertices = device.createBuffer({
 *   label: 'Triangle',
 *   usage: BufferUsage.VERTEX,
 *   contents: new Float32Array([0, 1, -1, -1, 1, -1]),
 * });
 * // Draw with it in commands, and then:
 * device.release(vertices);
 */
export const device: Device = {
  get info() {
    return rhiContext().device.info;
  },
  get features() {
    return rhiContext().features;
  },
  get limits() {
    return rhiContext().limits;
  },
  restrict,

  createBuffer(descriptor) {
    const creation = new Creation('buffer', descriptor, descriptorKeys.buffer);
    const contents = descriptor.contents === undefined ? [] : [bytesOf(descriptor.contents, creation.name)];
    const buffer = describeBuffer(creation.check, descriptor);
    creation.storeContents(contents);
    return creation.finish(buffer);
  },

  createTexture(descriptor) {
    const creation = new Creation('texture', descriptor, descriptorKeys.texture);
    const texture = describeTexture(creation.check, descriptor);
    const { contents } = descriptor;
    if (contents !== undefined) {
      const levels = [contents].flat().map((level) => bytesOf(level, creation.name));
      checkTextureContents(creation.check, texture, levels, !Array.isArray(contents));
      creation.storeContents(levels);
    }
    return creation.finish(texture);
  },

  createSampler(descriptor = {}) {
    const creation = new Creation('sampler', descriptor, samplerKeys);
    return creation.finish(describeSampler(creation.check, descriptor));
  },

  createBindGroup(descriptor) {
    const creation = new Creation('bindGroup', descriptor, descriptorKeys.bindGroup);
    return creation.finish(describeBindGroup(creation.check, descriptor));
  },

  createShader,
  createBindGroupLayout,
  createRenderPipeline,
  createComputePipeline,
  getBindGroupLayout,

  createQuerySet(descriptor) {
    const creation = new Creation('querySet', descriptor, querySetKeys);
    return creation.finish(describeQuerySet(creation.check, descriptor));
  },

  createRenderBundle,

  retain: (handle) => changeCount('retain', handle),
  release: (handle) => changeCount('release', handle),
  isLive,
  hasFailed,

  whenBuilt() {
    const { requests, forwardCount } = rhiContext();
    if (forwardCount !== undefined)
      throw needsIsolation('the page cannot see when resources are built', 'Await flush()');
    const event = createEvent();
    requests.send(MessageKind.trigger, 0, event);
    return event;
  },

  hold(scope) {
    changeHolds(1);
    try {
      return scope();
    } finally {
      dropHolds(1);
    }
  },

  createList: (descriptor) => createListRow(ListKind.ordinary, listLabel(descriptor)),
  createComputeList: (descriptor) => createListRow(ListKind.compute, listLabel(descriptor)),
  record: (list, recorder, options) => recordList(list, true, recorder, keepsOpen(options)),
  recordCompute: (list, recorder, options) => recordList(list, false, recorder, keepsOpen(options)),
  openList,
  discardList,
  listStatus: statusOf,
};
