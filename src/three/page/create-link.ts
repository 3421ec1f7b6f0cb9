import { AnimationClip, Skeleton } from 'three';
import { bufferClasses, geometryClasses, kindIn, textureClasses } from '../classes.js';
import type { Reflected } from '../protocol.js';
import type { Link, LinkTable } from './link.js';
import { ClipLink } from './mixer.js';
import { ObjectLink } from './object.js';
import { BufferLink, GeometryLink, INTERLEAVED_ATTRIBUTE, MaterialLink, PlainLink } from './resources.js';
import { SkeletonLink } from './skeleton.js';
import { livesOnGpu, TextureLink } from './textures.js';
import type { WalkContext } from './walk-context.js';

/** Makes the link for each kind of three.js object that is mirrored by identity. Undefined for any other value. */
export function createLink(links: LinkTable, context: WalkContext, object: Reflected): Link | undefined {
  if (object.isObject3D) return new ObjectLink(links, context, object);
  if (object.isMaterial) return new MaterialLink(links, object);
  if (object.isBufferGeometry)
    return new GeometryLink(links, object, kindIn(geometryClasses, object) as string);
  if (object.isTexture && !livesOnGpu(object)) {
    return new TextureLink(links, object, kindIn(textureClasses, object) as string);
  }
  if (object.isInterleavedBufferAttribute) {
    return new PlainLink(links, object, 'InterleavedBufferAttribute', INTERLEAVED_ATTRIBUTE);
  }
  if (object instanceof Skeleton) return new SkeletonLink(links, object, 'Skeleton');
  if (object instanceof AnimationClip) return new ClipLink(links, object);
  const isStorage = object.isStorageBufferAttribute || object.isStorageInstancedBufferAttribute;
  if (!ArrayBuffer.isView(object.array) || isStorage) return undefined;
  const kind = kindIn(bufferClasses, object);
  return kind === undefined ? undefined : new BufferLink(links, object, kind);
}
