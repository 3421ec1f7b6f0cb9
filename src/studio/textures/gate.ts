// Bounds the memory of the full-size images that are being decoded at once, over all of a process's models.

/** Room in a gate. */
export interface Pass {
  /** Gives the room back. It may be called again. */
  leave(): void;
  /** Set while the holder would rather give its room up than have another wait. It must call `leave`. */
  evict?: (() => void) | undefined;
}

interface Waiter {
  readonly bytes: number;
  readonly admit: (pass: Pass) => void;
}

/** First come, first served. What is larger than the gate enters alone. */
export class Gate {
  private readonly capacity: number;
  private readonly passes = new Set<Pass>();
  private readonly waiters = new Set<Waiter>();
  private used = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  enter(bytes: number): Promise<Pass> {
    return new Promise((admit) => {
      this.waiters.add({ bytes, admit });
      this.admitWaiters();
    });
  }

  /** Undefined unless there is room now. */
  tryEnter(bytes: number): Pass | undefined {
    return this.waiters.size === 0 && this.fits(bytes) ? this.createPass(bytes) : undefined;
  }

  /** Call it also after setting a pass's `evict`. */
  admitWaiters(): void {
    for (const waiter of this.waiters) {
      if (!this.fits(waiter.bytes)) {
        // Leaving comes back here.
        [...this.passes].find(({ evict }) => evict)?.evict?.();
        return;
      }
      this.waiters.delete(waiter);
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
