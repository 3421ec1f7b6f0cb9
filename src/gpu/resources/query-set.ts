import type { QuerySetHandle } from '../../core.js';
import { refuse } from '../errors.js';
import { dictionary, label, oneOf, u32 } from '../idl/convert.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';

const querySetDescriptor = dictionary({ label, type: oneOf('occlusion', 'timestamp'), count: u32 });

export class QuerySetState extends State<QuerySetHandle> {
  readonly type: GPUQueryType;
  readonly count: number;

  constructor(owner: Owner, label: string, type: GPUQueryType, count: number) {
    super(owner, 'query set', label);
    this.type = type;
    this.count = count;
  }

  /** The RHI has no empty sets and no empty ranges, so it cannot check those. */
  requireRange(first: number, count: number): void {
    if (first + count > this.count)
      refuse(`${count} queries from ${first} are not among the ${this.count} of ${this}.`);
  }
}

export class GPUQuerySet extends GPUObjectBase<QuerySetState> {
  get type(): GPUQueryType {
    return this[STATE].type;
  }

  get count(): number {
    return this[STATE].count;
  }

  destroy(): void {
    this[STATE].destroy();
  }
}

export function createQuerySet(owner: Owner, descriptor: unknown): GPUQuerySet {
  const { label, type, count } = querySetDescriptor(descriptor, 'the descriptor');
  if (type === 'timestamp' && !owner.features.has('timestamp-query'))
    throw new TypeError('Timestamps need the feature "timestamp-query". Put it in requiredFeatures.');
  const querySet = new GPUQuerySet(new QuerySetState(owner, label, type, count));
  querySet[STATE].build(querySet, 'createQuerySet()', (rhi) =>
    rhi.createQuerySet({ label, type, count: count || 1 }),
  );
  return querySet;
}
