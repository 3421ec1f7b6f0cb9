import { AnimationClip, Skeleton } from 'three';
import { bufferClasses, geometryClasses, kindIn, targetClasses, textureClasses } from '../../classes.js';
import type { Reflected } from '../../protocol.js';
import { BufferLink, GeometryLink } from './geometry.js';
import type { Link, LinkTable } from './link.js';
import { MaterialLink } from './material.js';
import { ClipLink } from './mixer.js';
import { ObjectLink } from './object.js';
import { PlainLink } from './plain.js';
import { SkeletonLink } from './skeleton.js';
import type { PropertySet } from './snapshot.js';
import { GpuTextureLink, ImageTextureLink, livesOnGpu, TargetLink } from './textures.js';
import type { WalkContext } from './walk-context.js';

const PLAIN_CLASSES: Record<string, PropertySet> = {
  InterleavedBufferAttribute: { keys: ['name', 'data', 'itemSize', 'offset', 'normalized'] },
  GLBufferAttribute: {
    keys: ['buffer', 'type', 'itemSize', 'elementSize', 'count', 'normalized', 'version'],
  },
  UniformsGroup: { keys: ['name', 'usage', 'uniforms'] },
};

/** Makes the link for each kind of three.js object that is mirrored by identity. Undefined for any other value. */
export function createLink(links: LinkTable, context: WalkContext, object: Reflected): Link | undefined {
  if (object.isObject3D) return new ObjectLink(links, context, object);
  if (object.isMaterial) return new MaterialLink(links, object);
  if (object.isBufferGeometry)
    return new GeometryLink(links, object, kindIn(geometryClasses, object) as string);
  if (object.isTexture) {
    if (object.isExternalTexture || object.isStorageTexture || object.isHTMLTexture) return undefined;
    const Class = livesOnGpu(object) ? GpuTextureLink : ImageTextureLink;
    return new Class(links, object, kindIn(textureClasses, object) as string);
  }
  if (object.isRenderTarget) return new TargetLink(links, object, kindIn(targetClasses, object) as string);
  for (const kind in PLAIN_CLASSES)
    if (object[`is${kind}`]) return new PlainLink(links, object, { kind }, PLAIN_CLASSES[kind]);
  if (object instanceof Skeleton) return new SkeletonLink(links, context, object);
  if (object instanceof AnimationClip) return new ClipLink(links, object);
  const isStorage = object.isStorageBufferAttribute || object.isStorageInstancedBufferAttribute;
  if (!ArrayBuffer.isView(object.array) || isStorage) return undefined;
  const kind = kindIn(bufferClasses, object);
  return kind === undefined ? undefined : new BufferLink(links, object, kind);
}
