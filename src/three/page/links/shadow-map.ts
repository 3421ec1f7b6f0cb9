// A light's shadow map is made by the real renderer. The page gets a stand-in as `light.shadow.map`, so that it can use
// the map as a texture, or dispose of it and set it to null to have another made.
import { DepthTexture, Matrix4, REVISION, WebGLRenderTarget } from 'three';
import type { Reflected } from '../../protocol.js';
import { Link, type LinkTable } from './link.js';

/** From this release on, the depths are in the map's depth texture. */
const HAS_DEPTH_TEXTURE = Number.parseInt(REVISION, 10) >= 182;

const standIns = new WeakSet<object>();
/** For each renderer and light: the map that its links stand for, and the type of shadows that it was made for. */
const adopted = new WeakMap<LinkTable, WeakMap<object, { map: Reflected; type: number; parts: Link[] }>>();

/** To use any part of the map is to read the light's surface. */
class MapPartLink extends Link {
  readonly #light: number;

  constructor(light: Link, part: Reflected, path: string[]) {
    super(light.links, part, {});
    this.#light = light.id;
    light.links.outbox.addInOrder({
      op: 'adopt',
      id: this.id,
      from: light.id,
      path: ['shadow', 'map', ...path],
    });
  }

  scan(): void {
    this.links.surfaces.add(this.#light);
  }
}

const lastWorld = new Matrix4();

/**
 * Updates a shadow's matrix, which may be in a uniform. Its camera's world matrix is left for after the walk, because
 * a plain renderer draws a CameraHelper where the last render put it.
 */
export function aimShadow(light: Reflected): void {
  const { shadow } = light;
  lastWorld.copy(shadow.camera.matrixWorld);
  shadow.updateMatrices(light);
  shadow.camera.matrixWorld.copy(lastWorld);
}

export function releaseShadowMap(links: LinkTable, light: Reflected): void {
  for (const part of adopted.get(links)?.get(light)?.parts ?? []) part.release();
  adopted.get(links)?.delete(light);
}

/** Called before a render that draws the light's shadow. Returns whether `adoptShadowMap` must follow that render. */
export function prepareShadowMap(light: Link, type: number): boolean {
  const { links, object } = light;
  const { map } = object.shadow;
  const known = adopted.get(links)?.get(object);
  if (map !== null && !standIns.has(map)) {
    const own = links.linkOf(map);
    own?.visit();
    light.set('shadow', { set: [['map', own ? { id: own.id } : null]] });
    return false;
  }
  if (known?.map === map && known?.type === type) return false;
  releaseShadowMap(links, object);
  if (known !== undefined && map === null) {
    links.outbox.addInOrder({ op: 'call', id: light.id, path: ['shadow', 'dispose'], args: [] });
    light.set('shadow', { set: [['map', null]] });
  }
  return true;
}

export function adoptShadowMap(light: Link, type: number): void {
  const { links, object } = light;
  const { shadow } = object;
  if (shadow.map === null) {
    const { x: width, y: height } = shadow.mapSize.clone().multiply(shadow.getFrameExtents());
    const depthTexture = HAS_DEPTH_TEXTURE ? new DepthTexture(width, height) : null;
    shadow.map = new WebGLRenderTarget(width, height, { depthTexture });
    standIns.add(shadow.map);
    shadow.camera.updateProjectionMatrix();
  }
  releaseShadowMap(links, object);
  const { map } = shadow;
  const parts = [[], ['texture'], ['depthTexture']]
    .map((path) => ({ path, part: path.length > 0 ? map[path[0]] : map }))
    .filter(({ part }) => part !== null)
    .map(({ path, part }) => {
      links.release(part);
      return new MapPartLink(light, part, path);
    });
  adopted.set(links, (adopted.get(links) ?? new WeakMap()).set(object, { map, type, parts }));
}
