// Vulkan handles in the shared heap. The thread that makes an object writes its words before the RHI lets any other
// thread name it, and nobody changes them afterwards, so plain reads are enough.
import { deserialize, serialize } from 'node:v8';
import { type Address, i32, layout, u8, u32 } from '../../memory/views.js';
import { nativeOf } from '../../rhi/driver/index.js';
import { allocateReserved } from '../../threads/reserved.js';
import type { Pointer } from './api/scratch.js';

export const HANDLE_WORDS = 2;

/**
 * The Vulkan objects of one resource, at `nativeOf(resource)`. `layout` is a pipeline's. `views` is the address of an
 * attachment's image views: see `attachmentView`.
 */
export const Native = layout('object', 'objectHigh', 'layout', 'layoutHigh', 'views');

export function storeHandle(address: Address, handle: Pointer): void {
  u32[address] = Number(handle & 0xffffffffn);
  u32[address + 1] = Number(handle >> 32n);
}

const CACHE_BITS = 12;
const cachedWords = new Int32Array(HANDLE_WORDS << CACHE_BITS);
const cachedHandles: Pointer[] = Array.from({ length: 1 << CACHE_BITS }, () => 0n);

/** Reads a handle. Making a BigInt allocates, so a direct-mapped cache keeps recent ones (bench/draws.js). */
export function loadHandle(address: Address): Pointer {
  const index = Math.imul(address, 0x9e3779b1) >>> (32 - CACHE_BITS);
  const low = i32[address];
  const high = i32[address + 1];
  if (cachedWords[index * HANDLE_WORDS] !== low || cachedWords[index * HANDLE_WORDS + 1] !== high) {
    cachedWords[index * HANDLE_WORDS] = low;
    cachedWords[index * HANDLE_WORDS + 1] = high;
    cachedHandles[index] = BigInt(low >>> 0) | (BigInt(high >>> 0) << 32n);
  }
  return cachedHandles[index];
}

/** The Vulkan object behind an RHI resource. */
export function objectOf(resource: number): Pointer {
  return loadHandle(nativeOf(resource) + Native.object);
}

const Stored = layout('byteLength', 'bytes');

/** Copies plain data, handles included, into a heap block that another thread can read. */
export function storeValue(value: unknown): Address {
  const bytes = serialize(value);
  const address = allocateReserved(Stored.words * 4 + bytes.length);
  u32[address + Stored.byteLength] = bytes.length;
  u8.set(bytes, (address + Stored.bytes) * 4);
  return address;
}

export function loadValue<Value>(address: Address): Value {
  const start = (address + Stored.bytes) * 4;
  return deserialize(u8.slice(start, start + u32[address + Stored.byteLength]));
}
