// Three.js's own settings and shaders, of which each thread has a copy. Only what the page has changed since this module
// loaded is sent, so that what the worker file changes stays.
import { globals } from '../../classes.js';
import { Fixed, type Reflected } from '../../protocol.js';
import { Link, type LinkTable } from './link.js';
import { UNIFORMS } from './shader-patch.js';
import { type PropertySet, Snapshot } from './snapshot.js';

type Path = string[];

/** Each table of three.js whose entries an application may replace or add to. */
function tablePaths(): Path[] {
  const shaders = Object.keys(globals.ShaderLib).flatMap((id) => [
    ['ShaderLib', id],
    ['ShaderLib', id, 'uniforms'],
  ]);
  return [['ShaderChunk'], ['UniformsLib'], ...shaders];
}

const tableAt = (path: Path): Reflected => path.reduce((table, key) => table?.[key], globals) ?? {};

globals.areThePages = typeof document === 'object';
const tables = tablePaths().map((path) => ({ path, initial: { ...tableAt(path) } }));

export class GlobalsLink extends Link {
  readonly #colours = new Snapshot({
    keys: ['ColorManagement'],
    nested: { ColorManagement: { keys: ['enabled', 'workingColorSpace'] } },
  });
  /** For each table that has been edited: the keys, and a snapshot of the path that leads to them. */
  readonly #edited = new Map<Path, { keys: string[]; snapshot: Snapshot }>();

  constructor(links: LinkTable) {
    super(links, globals, { id: Fixed.globals });
  }

  /** Looks for new edits. They matter only when a shader is compiled. */
  search(): void {
    this.#colours.sendChanges(this);
    for (const { path, initial } of tables) {
      const table = tableAt(path);
      const keys = this.#edited.get(path)?.keys ?? [];
      const known = keys.length;
      for (const key in table) {
        const isMirrored = path[0] === 'UniformsLib' ? table[key]?.isTexture : key !== 'uniforms';
        if (table[key] !== initial[key] && isMirrored && !keys.includes(key)) keys.push(key);
      }
      if (keys.length === known) continue;
      const innermost: PropertySet = { ...(path.at(-1) === 'uniforms' && UNIFORMS), keys: [...keys] };
      const properties = path.reduceRight(
        (inner, key): PropertySet => ({ keys: [key], nested: { [key]: inner } }),
        innermost,
      );
      this.#edited.set(path, { keys, snapshot: new Snapshot(properties) });
    }
  }

  /** A uniform that was added to ShaderLib may have a value that all its materials share, and that keeps changing. */
  scan(): void {
    for (const { snapshot } of this.#edited.values()) snapshot.sendChanges(this);
  }
}
