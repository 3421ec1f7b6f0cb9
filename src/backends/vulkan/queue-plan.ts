/** A queue family, as a device describes it. Graphics and compute queues can always transfer too. */
export interface QueueFamily {
  readonly graphics: boolean;
  readonly compute: boolean;
  readonly transfer: boolean;
  readonly video: boolean;
  readonly count: number;
}

export interface QueueLocation {
  readonly family: number;
  readonly index: number;
}

/** The queue for each kind of work. A kind for which the device has no queue to spare shares the graphics queue. */
export interface QueuePlan {
  readonly graphics: QueueLocation;
  readonly compute: QueueLocation;
  readonly transfer: QueueLocation;
}

/**
 * A family with fewer abilities is a separate engine, whose work really overlaps the graphics queue's, so the
 * narrowest family that fits comes first, and a further queue of a wider one second. Null when nothing draws.
 */
export function planQueues(families: readonly QueueFamily[]): QueuePlan | null {
  const taken = families.map(() => 0);
  const breadth = ({ graphics, compute, video }: QueueFamily) =>
    4 * Number(graphics) + 2 * Number(compute) + Number(video);

  function take(fits: (family: QueueFamily) => boolean): QueueLocation | undefined {
    const [family] = [...families.keys()]
      .filter((number) => fits(families[number]) && taken[number] < families[number].count)
      .sort((a, b) => breadth(families[a]) - breadth(families[b]));
    return family === undefined ? undefined : { family, index: taken[family]++ };
  }

  const graphics = take((family) => family.graphics && family.compute);
  if (!graphics) return null;
  const compute = take((family) => family.compute);
  const transfer = take((family) => family.transfer || family.compute || family.graphics);
  return { graphics, compute: compute ?? graphics, transfer: transfer ?? graphics };
}
