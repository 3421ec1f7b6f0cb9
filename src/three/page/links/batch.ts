import { Sphere } from 'three';
import type { Reflected } from '../../protocol.js';
import type { Link } from './link.js';
import { Snapshot } from './snapshot.js';

const GEOMETRIES = { keys: ['_geometryInfo'] };
const sphere = new Sphere();
const DRAW_LIST = ['_multiDrawStarts', '_multiDrawCounts', '_multiDrawCount', '_multiDrawBytesPerElement'];

/** Sends which instances a BatchedMesh has. Its counterpart culls and sorts them, which is most of a batch's cost. */
export class BatchInstances {
  readonly #link: Link;
  readonly #geometries = new Snapshot(GEOMETRIES);
  /** For each instance, its geometry, or -1 if it is hidden or deleted. */
  #sent = new Int32Array();

  constructor(link: Link) {
    this.#link = link;
  }

  sendChanges(): void {
    const link = this.#link;
    const instances: Reflected[] = link.object._instanceInfo;
    const { updates } = link.links.outbox;
    // Computed here, because the counterpart would not learn that new vertices have outdated its own.
    link.object._geometryInfo.forEach(({ active, boundingSphere }: Reflected, id: number) => {
      if (active && boundingSphere === null) link.object.getBoundingSphereAt(id, sphere);
    });
    this.#geometries.sendChanges(link);
    let isSame = updates === link.links.outbox.updates && this.#sent.length === instances.length;
    if (this.#sent.length !== instances.length) this.#sent = new Int32Array(instances.length);
    const sent = this.#sent;
    for (let i = 0; i < instances.length; i++) {
      const { visible, active, geometryIndex } = instances[i];
      const geometry = visible && active ? geometryIndex : -1;
      isSame &&= sent[i] === geometry;
      sent[i] = geometry;
    }
    if (!isSame) link.set('instances', { numbers: link.links.outbox.copy(sent) });
  }
}

/** Sends the draws that the batch has just listed on the page, with the application's `customSort`. */
export function sendDrawList(link: Link): void {
  const { object, links } = link;
  for (const key of DRAW_LIST) {
    const value = object[key];
    link.set(key, typeof value === 'object' ? { numbers: links.outbox.copy(value) } : value);
  }
  link.set('drawOrder', { numbers: links.outbox.copy(object._indirectTexture.image.data) });
}
