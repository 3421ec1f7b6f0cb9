// Which of this package's entry points a definition belongs to. A stack cannot say: it names a private file in
// Node, and in a bundled page the same file as for the user's own definitions.

/**
 * For each entry point that declares commands, those that using it begins with, as `kind:name`. No other is reached
 * while a thread lacks these.
 */
const FIRST_USED: Record<string, readonly string[]> = {
  'renderpipe/scene': ['command:OpenScene', 'table:scene.instances', 'table:scene.packs'],
  'renderpipe/three': ['command:three.FindEntry', 'command:three.Open', 'command:three.Close'],
  'renderpipe/webgpu': ['command:WebGPU mount canvas', 'command:WebGPU unmount canvas'],
};

/** A program that does not import an entry point may use one of its names, so all of them must be declared. */
export function entryPointOf(key: string, declared: ReadonlyMap<string, unknown>): string | undefined {
  return Object.keys(FIRST_USED).find(
    (entry) => FIRST_USED[entry].includes(key) && FIRST_USED[entry].every((other) => declared.has(other)),
  );
}
