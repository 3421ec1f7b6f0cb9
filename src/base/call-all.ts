/** Calls `action` for every item, also after one has thrown, and then throws the first error. */
export function callForAll<Item>(items: Iterable<Item>, action: (item: Item) => void): void {
  const errors: unknown[] = [];
  for (const item of items) {
    try {
      action(item);
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
