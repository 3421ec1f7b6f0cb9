const LARGE_BYTES = 2 ** 24;

/** Plays a phone that has room for `count` buffers of 16 to 256 MiB, and none larger. Returns how to stop. */
export function limitMemory(count) {
  const real = { ArrayBuffer, SharedArrayBuffer: globalThis.SharedArrayBuffer };
  let left = count;
  function construct(Buffer, [bytes]) {
    if (bytes >= LARGE_BYTES && (bytes > 2 ** 28 || left-- <= 0))
      throw new RangeError('Array buffer allocation failed');
    return new Buffer(bytes);
  }
  for (const [name, Buffer] of Object.entries(real))
    if (Buffer) globalThis[name] = new Proxy(Buffer, { construct });
  return () => Object.assign(globalThis, real);
}
