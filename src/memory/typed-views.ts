// Typed arrays over the shared memory.
import { locals } from '../base/locals.js';
import { type Address, u8 } from './views.js';

/** The typed arrays that can lie in shared memory. */
export type NumberArray =
  Float32Array | Float64Array | Int32Array | Uint32Array | Int16Array | Uint16Array | Int8Array | Uint8Array;

/** A typed array's constructor, such as `Float32Array`. */
export interface ArrayKind<View extends NumberArray = NumberArray> {
  new (buffer: ArrayBuffer, byteOffset: number, length: number): View;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

declare module '../base/locals.js' {
  interface Locals {
    wholeViews: Map<ArrayKind, NumberArray>;
  }
}

export function viewAt<View extends NumberArray>(kind: ArrayKind<View>, at: Address, length: number): View {
  return new kind(u8.buffer as ArrayBuffer, at * 4, length);
}

/** All of shared memory as one array of this kind, to copy into without making a view. */
export function wholeView(kind: ArrayKind): NumberArray {
  let view = locals.wholeViews.get(kind);
  if (view === undefined) {
    view = viewAt(kind, 0, Math.floor(u8.length / kind.BYTES_PER_ELEMENT));
    locals.wholeViews.set(kind, view);
  }
  return view;
}
