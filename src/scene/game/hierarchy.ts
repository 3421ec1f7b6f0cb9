// Which instances of a scene hang from which. Chains may be of any depth, so nothing here recurses.
//
// Children hang from a *socket*: one node of their parent, or the parent itself. Whoever poses the parent writes the
// socket's world transform among the scene's extras, where it stays for the children to read in that frame or later.
import { NO_PARENT } from '../../model/index.js';
import type { BakedRig } from '../animation/bake.js';
import type { Poser } from '../animation/poser.js';
import { Transform } from '../kernels/layouts.js';
import { Bitset } from './bitset.js';
import type { ExtrasMemory } from './extras-memory.js';
import type { InstanceStore } from './instance-store.js';
import { hasNode, type NodeSet } from './node-sets.js';

export interface LinkedModel {
  readonly store: InstanceStore;
  readonly rig: BakedRig;
  removeInstance(slot: number): void;
}

/** An instance, whether or not it has an object of its own. */
export interface Member<Model extends LinkedModel = LinkedModel> {
  readonly model: Model;
  readonly slot: number;
}

export interface Socket {
  readonly owner: Link;
  /** NO_PARENT for the instance itself. */
  readonly node: number;
  /** Its first word among the scene's extras. */
  readonly first: number;
  /** Whether a clip can move it. */
  readonly isMoving: boolean;
  readonly children: Set<Link>;
}

/** An instance that has a parent or children. */
export interface Link extends Member {
  parent: Socket | undefined;
  readonly sockets: Map<number, Socket>;
  /** How many ancestors it has. */
  depth: number;
  /** Bits of `PoseWork`, while it waits in a wave. */
  work: number;
}

/** The links of one model. */
export class ModelLinks {
  readonly bySlot = new Map<number, Link>();
  readonly linked = new Bitset();
  /** The slots that have a parent. */
  readonly attached = new Bitset();
}

/** The world transforms of sockets, for as long as nothing changes. */
export type KnownSockets = Map<Socket, Int32Array>;

const passing = new Int32Array(Transform.length);

export const hiddenNodesOf = ({ store, rig }: LinkedModel, slot: number): NodeSet | undefined =>
  store.extras.get(slot)?.hidden ?? rig.hidden;

export function showsNode(model: LinkedModel, slot: number, node: number): boolean {
  const hidden = hiddenNodesOf(model, slot);
  return (
    !model.store.hidden.has(slot) && (node === NO_PARENT || hidden === undefined || !hasNode(hidden, node))
  );
}

/** A link and all below it, each after its parent. */
function subtreeOf(top: Link): Link[] {
  const links = [top];
  for (const { sockets } of links) {
    for (const { children } of sockets.values()) for (const child of children) links.push(child);
  }
  return links;
}

function poseOne(
  poser: Poser,
  { store, rig }: LinkedModel,
  slot: number,
  time: number,
  parent?: Int32Array,
): void {
  poser.poseInstance(rig, store, slot, time, store.extras.get(slot)?.write(rig).used, parent);
}

export class Hierarchy {
  readonly models = new Map<InstanceStore, ModelLinks>();
  private readonly memory: ExtrasMemory;

  constructor(memory: ExtrasMemory) {
    this.memory = memory;
  }

  find(store: InstanceStore, slot: number): Link | undefined {
    return this.models.size > 0 ? this.models.get(store)?.bySlot.get(slot) : undefined;
  }

  /** The caller has made sure that this closes no cycle. */
  setParent(child: Member, parent: Member | undefined, node: number): void {
    const link = this.open(child);
    const { store } = child.model;
    const old = link.parent;
    link.parent = parent && this.openSocket(this.open(parent), node);
    if (link.parent !== old) {
      link.parent?.children.add(link);
      if (old) this.leaveSocket(old, link);
      const { attached } = this.models.get(store) as ModelLinks;
      if (parent) attached.add(link.slot);
      else attached.delete(link.slot);
      store.extend(link.slot).parent = link.parent?.first ?? 0;
      store.review(link.slot);
      this.refresh(store, link.slot);
    }
    this.closeIfAlone(link);
  }

  setVisible(store: InstanceStore, slot: number, isVisible: boolean): void {
    if (store.turnedOff.has(slot) !== isVisible) return;
    if (isVisible) store.turnedOff.delete(slot);
    else store.turnedOff.add(slot);
    this.refresh(store, slot);
  }

  /** Works out again which of an instance and its descendants are shown, and how deep they lie. */
  refresh(store: InstanceStore, slot: number): void {
    const top = this.find(store, slot);
    if (top === undefined) {
      store.setShown(slot, !store.turnedOff.has(slot));
      return;
    }
    for (const link of subtreeOf(top)) {
      const { parent, model } = link;
      const hasShownParent = !parent || showsNode(parent.owner.model, parent.owner.slot, parent.node);
      model.store.setShown(link.slot, hasShownParent && !model.store.turnedOff.has(link.slot));
      link.depth = parent ? parent.owner.depth + 1 : 0;
    }
  }

  /** For an instance that is about to be removed: removes its descendants, and takes it from its parent. */
  remove(store: InstanceStore, slot: number): void {
    const link = this.find(store, slot);
    if (link === undefined) return;
    // From the leaves up, so that each of these calls finds no children.
    for (const each of subtreeOf(link).slice(1).reverse()) each.model.removeInstance(each.slot);
    this.setParent(link, undefined, NO_PARENT);
  }

  /** The same for all instances of a model. */
  removeAll(store: InstanceStore): void {
    for (const slot of this.models.get(store)?.bySlot.keys() ?? []) this.remove(store, slot);
  }

  /** Leaves an instance's pose in the poser, after posing its ancestors for where it hangs. */
  pose(poser: Poser, model: LinkedModel, slot: number, time: number, known?: KnownSockets): void {
    const chain: Socket[] = [];
    let socket = this.find(model.store, slot)?.parent;
    for (; socket && !known?.has(socket); socket = socket.owner.parent) chain.push(socket);
    let parent = socket && known?.get(socket);
    for (const each of chain.reverse()) {
      poseOne(poser, each.owner.model, each.owner.slot, time, parent);
      parent = known ? new Int32Array(Transform.length) : passing;
      poser.readSocket(each.node, parent);
      known?.set(each, parent);
    }
    poseOne(poser, model, slot, time, parent);
  }

  private open({ model, slot }: Member): Link {
    const { store } = model;
    const found = this.find(store, slot);
    if (found) return found;
    const links = this.models.get(store) ?? new ModelLinks();
    const link: Link = { model, slot, parent: undefined, sockets: new Map(), depth: 0, work: 0 };
    this.models.set(store, links);
    links.bySlot.set(slot, link);
    links.linked.grow(store.generations.length);
    links.attached.grow(store.generations.length);
    links.linked.add(slot);
    return link;
  }

  private closeIfAlone({ model: { store }, slot, parent, sockets }: Link): void {
    if (parent || sockets.size > 0) return;
    const links = this.models.get(store) as ModelLinks;
    links.bySlot.delete(slot);
    links.linked.delete(slot);
    if (links.bySlot.size === 0) this.models.delete(store);
  }

  private openSocket(owner: Link, node: number): Socket {
    const { model, slot, sockets } = owner;
    const found = sockets.get(node);
    if (found) return found;
    const isMoving = node !== NO_PARENT && model.rig.isMoving[node] === 1;
    const socket = {
      owner,
      node,
      first: this.memory.take(Transform.length),
      isMoving,
      children: new Set<Link>(),
    };
    sockets.set(node, socket);
    model.store.extend(slot).sockets = sockets;
    return socket;
  }

  private leaveSocket({ owner, node, first, children }: Socket, child: Link): void {
    children.delete(child);
    if (children.size > 0) return;
    const { store } = owner.model;
    this.memory.giveBack(first, Transform.length);
    owner.sockets.delete(node);
    store.extend(owner.slot);
    store.review(owner.slot);
    this.closeIfAlone(owner);
  }
}
