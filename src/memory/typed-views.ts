import { onDetach } from '../base/context.js';
import type { ArrayKind, NumberArray } from '../schema/type.js';
import { type Address, u8 } from './views.js';

export function viewAt<View extends NumberArray>(kind: ArrayKind<View>, at: Address, length: number): View {
  return new kind(u8.buffer as ArrayBuffer, at * 4, length);
}

const wholeViews = new Map<ArrayKind, NumberArray>();
onDetach(() => wholeViews.clear());

/** All of shared memory as one array of this kind, to copy into without making a view. */
export function wholeView(kind: ArrayKind): NumberArray {
  let view = wholeViews.get(kind);
  if (view === undefined) {
    view = viewAt(kind, 0, Math.floor(u8.length / kind.BYTES_PER_ELEMENT));
    wholeViews.set(kind, view);
  }
  return view;
}
