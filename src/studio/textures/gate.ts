// Bounds the memory of the full-size images that are being decoded at once, over all of a process's models.

/** Room in a gate. */
export interface Pass {
  /** Gives the room back. It may be called again. */
  leave(): void;
}

interface Waiter {
  readonly bytes: number;
  readonly turn: number;
  readonly admit: (pass: Pass) => void;
}

/** What is larger than the gate enters alone. */
export class Gate {
  private readonly capacity: number;
  private readonly passes = new Set<Pass>();
  /** By their turns. */
  private readonly waiters: Waiter[] = [];
  private turn = 0;
  private used = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  /** `rank` counts one caller's entries from 0. Callers take turns, so one with many does not hold up the others. */
  enter(bytes: number, rank: number): Promise<Pass> {
    return new Promise((admit) => {
      const { waiters } = this;
      const turn = this.turn + rank;
      waiters.splice(waiters.findLastIndex((other) => other.turn <= turn) + 1, 0, { bytes, turn, admit });
      this.admitWaiters();
    });
  }

  private admitWaiters(): void {
    while (this.waiters.length > 0 && this.fits(this.waiters[0].bytes)) {
      const waiter = this.waiters.shift() as Waiter;
      this.turn = waiter.turn;
      waiter.admit(this.createPass(waiter.bytes));
    }
  }

  private fits(bytes: number): boolean {
    return this.passes.size === 0 || this.used + bytes <= this.capacity;
  }

  private createPass(bytes: number): Pass {
    const pass: Pass = {
      leave: () => {
        if (!this.passes.delete(pass)) return;
        this.used -= bytes;
        this.admitWaiters();
      },
    };
    this.passes.add(pass);
    this.used += bytes;
    return pass;
  }
}
