// Which passes may be dropped while the render thread lags. A *pass* is one call that touches pixels: a render with
// all that its callbacks do, a clear, a copy or a read. A *surface* is an image that passes touch, named by its link's
// id. As in a compiler's removal of dead stores, a pass is needless when all that it writes is covered by a later one
// before anything reads it. So a bake stays, and so does each step of a feedback loop.

/** The canvas has no link. */
export const CanvasSurface = { color: -1, depth: -2 } as const;

/** `write` may leave some of the old pixels or depend on them. `cover` replaces them all. */
export type Access = 'read' | 'write' | 'cover';

interface Touch {
  access: Access;
  surface: number;
  /** Stands for a face or layer, and a mip level. A read takes them all. */
  part: number;
}

/** The parts of each surface that will be covered before they are next read. */
type Doomed = Map<number, Set<number>>;

export class Pass {
  /** The steps that are left out if it is dropped. Its changes to the mirror never are. */
  readonly steps: { isDropped?: boolean }[] = [];
  /** The page waits for its result. */
  isAwaited = false;
  /** It calls WebGL itself, so it may read or write anything. */
  isOpaque = false;
  readonly frame: number;
  readonly #touches: Touch[] = [];

  constructor(frame: number) {
    this.frame = frame;
  }

  touch(access: Access, surface: number, part = 0): void {
    this.#touches.push({ access, surface, part });
  }

  isNeedless(doomed: Doomed): boolean {
    if (this.isAwaited || this.isOpaque) return false;
    return this.#touches.every(
      ({ access, surface, part }) => access === 'read' || doomed.get(surface)?.has(part),
    );
  }

  /** Turns what is doomed after the pass into what is doomed before it. */
  stepBack(doomed: Doomed): void {
    if (this.isOpaque) {
      doomed.clear();
      return;
    }
    for (const { access, surface, part } of this.#touches.toReversed()) {
      if (access === 'read') doomed.delete(surface);
      else if (access === 'write') doomed.get(surface)?.delete(part);
      else doomed.set(surface, (doomed.get(surface) ?? new Set()).add(part));
    }
  }

  drop(): void {
    for (const step of this.steps) step.isDropped = true;
  }
}

/** The passes that are not needless. Those of the last frame all stay, since that is the one that will be seen. */
export function neededPasses(passes: Pass[]): Pass[] {
  const doomed: Doomed = new Map();
  const lastFrame = passes.at(-1)?.frame;
  const needed: Pass[] = [];
  for (const pass of passes.toReversed()) {
    if (pass.frame !== lastFrame && pass.isNeedless(doomed)) continue;
    pass.stepBack(doomed);
    needed.push(pass);
  }
  return needed.reverse();
}

/** Whether to draw a frame twice is the same as to draw it once. */
export function isRepeatable(frame: Pass[]): boolean {
  const doomed: Doomed = new Map();
  for (const pass of frame.toReversed()) pass.stepBack(doomed);
  return frame.every((pass) => pass.isNeedless(doomed));
}
