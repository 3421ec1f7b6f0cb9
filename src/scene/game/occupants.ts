// Leads from a model's slots back to the objects that the program holds.

/** A group, which makes the objects of its members only when they are asked for. */
interface Members<Instance> {
  inSlot(slot: number): Instance;
}

export class Occupants<Instance extends { readonly slot: number }> {
  private readonly owners: (Instance | Members<Instance> | undefined)[] = [];
  /** For each slot, how many renders there had been when its instance was added. */
  private readonly addedAfter: number[] = [];
  private readonly scene: { readonly renders: number };

  constructor(scene: { readonly renders: number }) {
    this.scene = scene;
  }

  enter(slot: number, owner: Instance | Members<Instance>): void {
    this.owners[slot] = owner;
    this.addedAfter[slot] = this.scene.renders;
  }

  leave(slot: number): void {
    this.owners[slot] = undefined;
  }

  /** Undefined if the slot is free, or was filled after the render of that number. The first render is number 1. */
  at(slot: number, renders: number): Instance | undefined {
    const owner = this.owners[slot];
    if (owner === undefined || this.addedAfter[slot] >= renders) return undefined;
    return 'inSlot' in owner ? owner.inSlot(slot) : owner;
  }
}
