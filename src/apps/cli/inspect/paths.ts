// The longest paths that lead to the events of a trace. A path stays within one frame.

/** What some time was spent on: a span's name and category, or the runtime's own work between spans. */
export interface Part {
  readonly name: string;
  readonly category: string;
}

/** A chain of dependent work, as its last link. Paths share their beginnings. */
export interface Path {
  readonly frame: number;
  readonly lengthMs: number;
  readonly part?: Part;
  readonly before?: Path;
}

/** For work that no frame of the trace led to, such as loading. */
export const NO_FRAME: Path = { frame: -1, lengthMs: 0 };

/** What comes after both. Work belongs to the latest frame that led to it, where an earlier frame's chain is no part. */
export function longer(a: Path, b: Path = NO_FRAME): Path {
  return (b.frame - a.frame || b.lengthMs - a.lengthMs) > 0 ? b : a;
}

export class EventPaths {
  readonly #paths = new Map<number, Path>();
  readonly #prerequisites = new Map<number, number[]>();

  signal(event: number, path: Path): void {
    this.#paths.set(event, longer(path, this.#paths.get(event)));
  }

  /** The prerequisite need not be done yet. */
  addPrerequisite(event: number, prerequisite: number): void {
    const known = this.#prerequisites.get(event);
    if (known === undefined) this.#prerequisites.set(event, [prerequisite]);
    else known.push(prerequisite);
  }

  /** For an event that is done. It uses no recursion, since events can stand for one another to any depth. */
  pathTo(event: number): Path {
    const stack: { id: number; left: number[] }[] = [];
    const visit = (id: number): void => {
      stack.push({ id, left: this.#prerequisites.get(id) ?? [] });
      this.#prerequisites.delete(id);
    };
    for (visit(event); ; ) {
      const { id, left } = stack[stack.length - 1];
      const next = left.pop();
      if (next !== undefined) {
        visit(next);
        continue;
      }
      stack.pop();
      const path = this.#paths.get(id) ?? NO_FRAME;
      if (stack.length === 0) return path;
      this.signal(stack[stack.length - 1].id, path);
    }
  }
}
