/** A studio takes as many calls as it has room for. The rest wait in order, and hold only a path. */
const IN_FLIGHT = 64;

/** Starts the work on each item in order, until the signal is aborted. */
export async function inParallel<Item>(
  items: readonly Item[],
  signal: AbortSignal | undefined,
  work: (item: Item, index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const lane = async () => {
    while (next < items.length && !signal?.aborted) await work(items[next], next++);
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, lane));
}
