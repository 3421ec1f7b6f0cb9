/** Small whole numbers from 0, reused once they are given back. */
export class IdPool {
  private readonly unused: number[] = [];
  private next = 0;

  take(): number {
    return this.unused.pop() ?? this.next++;
  }

  giveBack(id: number): void {
    this.unused.push(id);
  }
}
