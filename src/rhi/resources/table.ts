// The resource table: a row of shared memory for each resource. The creating thread fills the row, and stores the
// handle in it last. The executor clears that handle when it deletes the resource. The rest of the row stays readable
// until the creator has destroyed the API object and freed the handle.
import { indexOf } from '../../memory/handles.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32, layout } from '../../memory/views.js';
import { rhiContext } from '../context.js';
import type { DescriptionOf, ResourceKind } from '../driver/descriptions.js';
import { Access } from '../driver/driver.js';
import { layoutIdOf } from './layout-ids.js';
import { type DynamicBinding, type GroupUse, Resource, signatureOf } from './resource.js';
import { slicesOfView } from './slices.js';

export const Row = layout(
  'handle',
  // All references, and how many of them are the user's to release.
  'references',
  'userReferences',
  // The number of its creation. It tells the row's successive resources apart, even when a handle is reused.
  'serial',
  'state',
  'ignoreHolds',
  // Whether it is in a deletion queue, and the next row there.
  'queued',
  'nextQueued',
  // The address of its description, as JSON. Each thread parses it once.
  'description',
  // Its first contents: a heap block that the executor frees once they are submitted.
  'contents',
  'contentBytes',
);

/**
 * An `unfilled` resource has an API object, but there was no memory for its first contents. A `replaced` one is an
 * optional pipeline whose API object is a stand-in, which work may use. Both count as failed.
 */
export const State = { pending: 0, created: 1, failed: 2, unfilled: 3, replaced: 4 } as const;

export const NATIVE_WORDS = 16;
export const ROW_WORDS = Row.words + NATIVE_WORDS;

export function rowOf(handle: number): Address {
  return rhiContext().resourceRows + indexOf(handle) * ROW_WORDS;
}

/** The back end's own words for a resource, zero before `create`. */
export function nativeOf(handle: number): Address {
  return rowOf(handle) + Row.words;
}

/** Returns this thread's copy of a resource that is known not to be destroyed. Users' handles go through `lookUp`. */
export function resourceOf<Kind extends ResourceKind = ResourceKind>(handle: number): Resource<Kind> {
  const { resources } = rhiContext();
  const index = indexOf(handle);
  let resource = resources[index];
  if (resource === undefined || resource.serial !== i32[resource.row + Row.serial]) {
    resource = read(handle);
    resources[index] = resource;
  }
  return resource as Resource<Kind>;
}

/** A resource's description. `_kind` only chooses the result's type. */
export function describe<Kind extends ResourceKind>(handle: number, _kind: Kind): DescriptionOf<Kind> {
  return resourceOf<Kind>(handle).description;
}

export function nameOf(handle: number): string {
  return resourceOf(handle).toString();
}

function read(handle: number): Resource {
  const row = rowOf(handle);
  const resource = new Resource(
    handle,
    row,
    i32[row + Row.serial],
    JSON.parse(loadText(i32[row + Row.description])),
  );
  const { description } = resource;
  if (description.kind === 'bindGroupLayout') resource.layoutId = layoutIdOf(description);
  if (description.kind === 'renderPipeline' || description.kind === 'computePipeline')
    resource.layoutIds = description.layout.map((layout) => resourceOf(layout).layoutId);
  if (description.kind === 'bindGroup') readGroup(resource, description);
  if (description.kind === 'renderPipeline') {
    resource.signature = signatureOf(
      description.targets,
      description.depthStencil,
      description.multisample.count,
    );
  }
  if (description.kind === 'renderBundle')
    resource.signature = signatureOf(description.colors, description.depthStencil, description.sampleCount);
  return resource;
}

const bufferAccess = {
  uniform: Access.uniform,
  storage: Access.storageWrite,
  'read-only-storage': Access.storageRead,
};

/** Works out once what a bind group reads and writes, so that binding it is cheap. */
function readGroup(group: Resource, { layout, entries }: DescriptionOf<'bindGroup'>): void {
  const { limits } = rhiContext();
  const uses: GroupUse[] = [];
  const dynamicBindings: DynamicBinding[] = [];
  describe(layout, 'bindGroupLayout').entries.forEach((expected, index) => {
    const { buffer, texture } = entries[index];
    if (buffer && expected.buffer) {
      const resource = resourceOf<'buffer'>(buffer.buffer);
      const { type, hasDynamicOffset } = expected.buffer;
      uses.push({ resource, access: bufferAccess[type], range: null });
      if (!hasDynamicOffset) return;
      dynamicBindings.push({
        buffer: resource,
        alignment:
          type === 'uniform'
            ? limits.minUniformBufferOffsetAlignment
            : limits.minStorageBufferOffsetAlignment,
        maxOffset: resource.description.size - buffer.offset - buffer.size,
      });
    } else if (texture) {
      const storage = expected.storageTexture?.access;
      const access = !storage
        ? Access.sampled
        : storage === 'read-only'
          ? Access.storageRead
          : Access.storageWrite;
      const resource = resourceOf<'texture'>(texture.texture);
      uses.push({ resource, access, range: slicesOfView(resource.description, texture) });
    }
  });
  group.layoutId = resourceOf(layout).layoutId;
  group.uses = uses;
  group.writes = uses.filter(({ access }) => access === Access.storageWrite).length;
  if (dynamicBindings.length > 0) group.dynamicBindings = dynamicBindings;
}
