/** Numbers the parts of one kind in the order of first use, so that what nothing draws is never read. */
export class UsedParts {
  /** The file's index of each part of the model. */
  readonly sources: number[] = [];
  readonly #modelIndices = new Map<number, number>();

  /** The model's index for a part of the file. */
  use(source: number): number {
    let index = this.#modelIndices.get(source);
    if (index === undefined) {
      index = this.sources.push(source) - 1;
      this.#modelIndices.set(source, index);
    }
    return index;
  }
}
