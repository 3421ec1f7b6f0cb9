// The game thread's side of the block in which the SkeletalMesh pipe keeps a scene's extras and sockets.
import type { BakedRig } from '../animation/bake.js';
import { MAX_WORDS_PER_COMMAND } from '../limits.js';
import { Records } from '../records.js';
import { ExtrasPiece, storeExtras } from '../skeletal/extras.js';
import { SkeletalMesh } from '../skeletal/pipe.js';
import type { InstanceExtras } from './instance-extras.js';
import type { SceneLink } from './scene-link.js';

/** A cache line, so that two threads never write sockets in the same one. */
const SMALLEST = 16;

/** Ranges are powers of two, so that one which is given back fits the next of about its size. */
const capacityFor = (words: number): number => Math.max(2 ** (32 - Math.clz32(words - 1)), SMALLEST);

export class ExtrasMemory {
  private readonly link: SceneLink;
  /** The first words of the ranges that were given back, by their capacity. */
  private readonly unused = new Map<number, number[]>();
  /** No range starts at 0, which stands for none. */
  private end = SMALLEST;
  private readonly pieces = new Records();

  constructor(link: SceneLink) {
    this.link = link;
  }

  /** Returns the first word of a range. */
  take(words: number): number {
    const capacity = capacityFor(words);
    const first = this.unused.get(capacity)?.pop();
    if (first !== undefined) return first;
    this.end += capacity;
    return this.end - capacity;
  }

  giveBack(first: number, words: number): void {
    if (first === 0) return;
    const capacity = capacityFor(words);
    const unused = this.unused.get(capacity) ?? [];
    this.unused.set(capacity, unused);
    unused.push(first);
  }

  /** Adds an instance's extras to what `send` sends, in a larger range if they have outgrown theirs. */
  add(extras: InstanceExtras, rig: BakedRig): void {
    const { pieces } = this;
    const { words, length } = extras.write(rig);
    if (length > extras.capacity) {
      this.giveBack(extras.first, extras.capacity);
      extras.first = this.take(length);
      extras.capacity = capacityFor(length);
    }
    for (let from = 0; from < length; ) {
      const count = Math.min(length - from, MAX_WORDS_PER_COMMAND - ExtrasPiece.length);
      if (pieces.length + ExtrasPiece.length + count > MAX_WORDS_PER_COMMAND) this.send();
      const at = pieces.extend(ExtrasPiece.length + count);
      const out = pieces.words;
      out[at + ExtrasPiece.first] = extras.first + from;
      out[at + ExtrasPiece.count] = count;
      for (let to = at + ExtrasPiece.length; to < pieces.length; to++) out[to] = words[from++];
    }
  }

  send(): void {
    const { pieces } = this;
    if (pieces.length === 0) return;
    const { used } = pieces;
    // First, so that a send which throws leaves nothing behind for ranges that may since have changed hands.
    pieces.length = 0;
    SkeletalMesh.enqueue(storeExtras, { scene: this.link.rows, length: this.end, pieces: used });
  }
}
