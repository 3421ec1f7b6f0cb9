// Deflate and CRC-32 in a page, as in inflate-node.ts.

/** A browser unpacks all that it is given at once, and that can be 1,032 times as much. */
const SLICE_BYTES = 2 ** 14;

const CRC_TABLE = new Int32Array(256).map((_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

export function crc32(bytes: Uint8Array): number {
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = CRC_TABLE[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

export async function inflate(packed: Uint8Array, size: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(size);
  let [read, written] = [0, 0];
  const slices = new ReadableStream({
    pull(controller) {
      if (read >= packed.length) return controller.close();
      controller.enqueue(packed.subarray(read, read + SLICE_BYTES));
      read += SLICE_BYTES;
    },
  });
  const output = new WritableStream<Uint8Array>({
    write(chunk) {
      // This throws for bytes past the end, which stops the stream.
      bytes.set(chunk, written);
      written += chunk.length;
    },
  });
  await slices.pipeThrough(new DecompressionStream('deflate-raw')).pipeTo(output);
  return bytes.subarray(0, written);
}
