// Checks the queries that commands name.
import { Checker } from '../resources/checker.js';
import { lookUp } from '../resources/lifetime.js';
import type { Resource } from '../resources/resource.js';

export function checkQueries(handle: number, first: number, count: number): Resource<'querySet'> {
  const querySet = lookUp(handle, 'querySet');
  const check = new Checker(querySet.toString());
  check.integer('the index', first, 0, querySet.description.count - 1, 'RP_OUT_OF_BOUNDS');
  check.integer('the count', count, 1, querySet.description.count - first, 'RP_OUT_OF_BOUNDS');
  return querySet;
}
