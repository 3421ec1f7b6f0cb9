const LARGE_BYTES = 2 ** 24;

/** Plays a phone that has room for `count` buffers of 16 to 256 MiB, and none larger. Returns how to stop. */
export function limitMemory(count) {
  const real = { ArrayBuffer, SharedArrayBuffer: globalThis.SharedArrayBuffer };
  const { Memory } = WebAssembly;
  let left = count;
  const limited = (Kind, bytesOf) =>
    new Proxy(Kind, {
      construct(_, [size]) {
        const bytes = bytesOf(size);
        if (bytes >= LARGE_BYTES && (bytes > 2 ** 28 || left-- <= 0))
          throw new RangeError('Array buffer allocation failed');
        return new Kind(size);
      },
    });
  for (const [name, Buffer] of Object.entries(real)) if (Buffer) globalThis[name] = limited(Buffer, Number);
  WebAssembly.Memory = limited(Memory, ({ maximum }) => maximum * 2 ** 16);
  return () => {
    Object.assign(globalThis, real);
    WebAssembly.Memory = Memory;
  };
}
