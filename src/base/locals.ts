// What one thread keeps to itself for the life of one runtime: caches, its ends of the queues, and the few calls that
// a layer makes to a later one. Each module declares its own part, and runtime/wiring.ts builds them all. When the
// runtime closes, the whole object is replaced, so nothing can be left over for the next.

// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from another module
export interface Locals {}

/** A variable, since a parameter would have to go through every call of the API, which takes no runtime. */
export let locals = {} as Locals;

export function useLocals(next: Locals): void {
  locals = next;
}
