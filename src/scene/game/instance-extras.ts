// An instance's *extras* are all that its two records have no room for. Most instances have none.
import { type BakedRig, transformOf } from '../animation/bake.js';
import { Extras, Socket } from '../kernels/layouts.js';
import { Records } from '../records.js';
import { ClipLayer } from './clip-layer.js';
import { type NodeSet, writeNodeSet } from './node-sets.js';
import type { NodeSettings } from './node-settings.js';

const written = new Records();

export class InstanceExtras {
  /** By their numbers. While layer 0 is not among them, it plays from the instance's record. */
  layers: ClipLayer[] = [];
  nodes: NodeSettings | undefined;
  /** The visibility that clips give the nodes which they drive, unless all are as at rest. */
  clipFlags: Float32Array | undefined;
  /** Its hidden nodes, while those or the settings of `nodes` have a say in them. */
  hidden: NodeSet | undefined;
  /** The first word among the scene's extras of the socket that it hangs from, or 0. */
  parent = 0;
  /** The same for its own sockets, by their nodes. */
  sockets: ReadonlyMap<number, { readonly first: number }> | undefined;
  /** Its own range among the scene's extras, from when it is first sent. */
  first = 0;
  capacity = 0;

  get isEmpty(): boolean {
    return (
      this.layers.length === 0 &&
      (this.nodes?.isEmpty ?? true) &&
      !this.clipFlags &&
      this.parent === 0 &&
      !this.sockets?.size
    );
  }

  findLayer(number: number): ClipLayer | undefined {
    return this.layers.find((layer) => layer.number === number);
  }

  addLayer(number: number): ClipLayer {
    const layer = new ClipLayer(number);
    this.layers.splice(this.layers.findLastIndex((each) => each.number < number) + 1, 0, layer);
    return layer;
  }

  removeLayer(layer: ClipLayer): void {
    this.layers.splice(this.layers.indexOf(layer), 1);
  }

  /** Only its layers, with other masks, as `write` would. */
  writeLayers(maskOf: (mask: NodeSet) => NodeSet): Records {
    const out = written;
    out.length = 0;
    out.extend(Extras.length);
    out.words[Extras.layers] = 4 * out.length;
    for (const layer of this.layers) layer.write(out, maskOf);
    out.words[Extras.nodes] = 4 * out.length;
    return out;
  }

  /** As the kernels read it. The result is overwritten by the next call, on any instance. */
  write(rig: BakedRig): Records {
    const { nodes } = this;
    const out = written;
    const begin = (field: number): void => {
      out.words[field] = 4 * out.length;
    };
    out.length = 0;
    out.extend(Extras.length);
    out.words[Extras.parent] = 4 * this.parent;
    begin(Extras.layers);
    for (const layer of this.layers) layer.write(out);
    begin(Extras.nodes);
    nodes?.writeTransforms(out, rig);
    begin(Extras.morphs);
    nodes?.writeMorphs(out, rig);
    begin(Extras.sockets);
    for (const [node, { first }] of this.sockets ?? []) {
      const at = out.extend(Socket.length);
      out.words[at + Socket.transform] = transformOf(rig.layout, node);
      out.words[at + Socket.out] = 4 * first;
    }
    begin(Extras.socketsEnd);
    const hidden = writeNodeSet(out, this.hidden, 0);
    out.words[Extras.hidden] = hidden;
    return out;
  }
}
