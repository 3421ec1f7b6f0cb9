/** Numbers the parts of one kind in the order of first use, so that what nothing draws is never read. */
export class UsedParts {
  /** The file's index of each part of the model. */
  readonly sources: number[] = [];
  readonly #places = new Map<number, number>();

  /** The model's index for a part of the file. */
  use(source: number): number {
    let place = this.#places.get(source);
    if (place === undefined) {
      place = this.sources.push(source) - 1;
      this.#places.set(source, place);
    }
    return place;
  }
}
