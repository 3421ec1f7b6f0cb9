// How values are laid out for C. Structs are packed here and reach koffi as bare pointers: a worker that is
// terminated while koffi converts a JS object crashes the whole process.
import { NULL, type Page, type Pointer, scratch } from './scratch.js';

export interface Codec<In, Out = In> {
  readonly size: number;
  write(page: Page, offset: number, value: In): void;
  read(page: Page, offset: number): Out;
}

type AnyCodec = Codec<never, unknown>;
export type Input<C> = C extends Codec<infer In, unknown> ? In : never;
export type Output<C> = C extends Codec<never, infer Out> ? Out : never;

export const u8: Codec<number> = {
  size: 1,
  write: ({ view }, offset, value) => view.setUint8(offset, value),
  read: ({ view }, offset) => view.getUint8(offset),
};

export const u32: Codec<number> = {
  size: 4,
  write: ({ view }, offset, value) => view.setUint32(offset, value, true),
  read: ({ view }, offset) => view.getUint32(offset, true),
};

export const i32: Codec<number> = { ...u32, read: ({ view }, offset) => view.getInt32(offset, true) };

export const f32: Codec<number> = {
  size: 4,
  write: ({ view }, offset, value) => view.setFloat32(offset, value, true),
  read: ({ view }, offset) => view.getFloat32(offset, true),
};

export const bool: Codec<boolean> = {
  size: 4,
  write: (page, offset, value) => u32.write(page, offset, Number(value)),
  read: (page, offset) => u32.read(page, offset) !== 0,
};

export const handle: Codec<Pointer> = {
  size: 8,
  write: ({ view }, offset, value) => view.setBigUint64(offset, value, true),
  read: ({ view }, offset) => view.getBigUint64(offset, true),
};

/** A size or a counter. */
export const u64: Codec<number | bigint, number> = {
  size: 8,
  write(page, offset, value) {
    if (typeof value === 'bigint') return handle.write(page, offset, value);
    u32.write(page, offset, value);
    u32.write(page, offset + 4, Math.floor(value / 2 ** 32));
  },
  read: (page, offset) => u32.read(page, offset) + u32.read(page, offset + 4) * 2 ** 32,
};

export function chars(length: number): Codec<never, string> {
  return {
    size: length,
    write() {},
    read: ({ bytes }, offset) => new TextDecoder().decode(bytes.subarray(offset, bytes.indexOf(0, offset))),
  };
}

export function fixed<In, Out>(item: Codec<In, Out>, length: number): Codec<ArrayLike<In>, Out[]> {
  return {
    size: item.size * length,
    write(page, offset, values) {
      for (let index = 0; index < length; index++)
        item.write(page, offset + index * item.size, values[index]);
    },
    read: (page, offset) => Array.from({ length }, (_, index) => item.read(page, offset + index * item.size)),
  };
}

/** Lays values out side by side in scratch memory, where they last until the call has returned. */
export function pack<In>(item: Codec<In, unknown>, values: ArrayLike<In>): Pointer {
  if (values.length === 0) return NULL;
  const start = scratch.reserve(item.size * values.length);
  const { page } = scratch;
  for (let index = 0; index < values.length; index++)
    item.write(page, start + index * item.size, values[index]);
  return page.pointerAt(start);
}

function indirect<In>(place: (value: In, page: Page, offset: number) => Pointer): Codec<In, Pointer> {
  return {
    ...handle,
    write: (page, offset, value) => handle.write(page, offset, place(value, page, offset)),
  };
}

const utf8 = new TextEncoder();
const MAX_BYTES_PER_CODE_UNIT = 3;

export const text = indirect((value: string) => {
  // Scratch memory is zeroed, which ends the text.
  const start = scratch.reserve(value.length * MAX_BYTES_PER_CODE_UNIT + 1);
  utf8.encodeInto(value, scratch.page.bytes.subarray(start));
  return scratch.page.pointerAt(start);
});

export function pointerTo<In>(item: Codec<In, unknown>): Codec<In, Pointer> {
  return indirect((value) => pack(item, [value]));
}

/** A pointer to an array. It also sets the member that counts it, which lies `toCount` bytes away. */
export function array<In>(item: Codec<In, unknown>, toCount?: number): Codec<ArrayLike<In>, Pointer> {
  return indirect((values, page, offset) => {
    if (toCount !== undefined) u32.write(page, offset + toCount, values.length);
    return pack(item, values);
  });
}

/** A struct in a `pNext` chain. */
export type Link = () => Pointer;

export const chain = indirect((link: Link) => link());

export interface Struct<In, Out> extends Codec<In, Out> {
  link(value: In): Link;
}

type Members = Record<string, readonly [offset: number, codec: AnyCodec]>;

/** Members that are left out are zero. `tag` is the struct's `sType`. */
export function struct<M extends Members>(
  size: number,
  members: M,
  tag?: number,
): Struct<{ [Name in keyof M]?: Input<M[Name][1]> }, { [Name in keyof M]: Output<M[Name][1]> }> {
  const byName = new Map(Object.entries(members));
  const codec: ReturnType<typeof struct<M>> = {
    size,
    write(page, offset, value) {
      if (tag !== undefined) u32.write(page, offset, tag);
      for (const name in value) {
        const member = byName.get(name);
        if (member === undefined) throw new TypeError(`No Vulkan binding for the member ${name}.`);
        if (value[name] !== undefined) member[1].write(page, offset + member[0], value[name] as never);
      }
    },
    read(page, offset) {
      const value: Record<string, unknown> = {};
      for (const [name, member] of byName) value[name] = member[1].read(page, offset + member[0]);
      return value as never;
    },
    link: (value) => () => pack(codec, [value]),
  };
  return codec;
}

/** Has `query` fill a struct that extends `base`, and reads it. */
export function readExtension<Out>(
  base: Struct<{ pNext?: Link }, unknown>,
  extension: Struct<object, Out>,
  query: (base: Pointer) => void,
): Out {
  const offset = scratch.reserve(extension.size);
  const { page } = scratch;
  extension.write(page, offset, {});
  query(pack(base, [{ pNext: () => page.pointerAt(offset) }]));
  const value = extension.read(page, offset);
  scratch.release();
  return value;
}
