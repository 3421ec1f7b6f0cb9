// The image data of a GIF frame with a table of 256 colours (GIF89a, section 22 and appendix F).

const MIN_CODE_SIZE = 8;
const CLEAR = 1 << MIN_CODE_SIZE;
const END = CLEAR + 1;
const MAX_CODES = 4096;
const MAX_BLOCK = 255;

function compress(indices: Uint8Array): Uint8Array {
  // No index takes more than one code of 12 bits, and a few codes clear the table.
  const bytes = new Uint8Array(2 * indices.length + 8);
  let [length, bits, bitCount] = [0, 0, 0];
  let [codeSize, nextCode] = [MIN_CODE_SIZE + 1, END + 1];
  function emit(code: number): void {
    bits |= code << bitCount;
    for (bitCount += codeSize; bitCount >= 8; bitCount -= 8, bits >>= 8) bytes[length++] = bits;
    if (nextCode === 1 << codeSize && nextCode < MAX_CODES) codeSize++;
  }

  // The code of each known string, by the code of its prefix and its last index.
  const codes = new Uint16Array(MAX_CODES << 8);
  const keys = new Uint32Array(MAX_CODES);
  emit(CLEAR);
  let prefix = indices[0];
  for (let at = 1; at < indices.length; at++) {
    const key = (prefix << 8) | indices[at];
    if (codes[key] !== 0) {
      prefix = codes[key];
      continue;
    }
    emit(prefix);
    prefix = indices[at];
    if (nextCode < MAX_CODES) {
      keys[nextCode] = key;
      codes[key] = nextCode++;
    } else {
      emit(CLEAR);
      for (const used of keys) codes[used] = 0;
      [codeSize, nextCode] = [MIN_CODE_SIZE + 1, END + 1];
    }
  }
  emit(prefix);
  emit(END);
  if (bitCount > 0) bytes[length++] = bits;
  return bytes.subarray(0, length);
}

export function imageData(indices: Uint8Array): Uint8Array {
  const bytes = compress(indices);
  // Each block starts with its length, and an empty one ends the data.
  const data = new Uint8Array(2 + bytes.length + Math.ceil(bytes.length / MAX_BLOCK));
  data[0] = MIN_CODE_SIZE;
  for (let from = 0, to = 1; from < bytes.length; from += MAX_BLOCK, to += MAX_BLOCK + 1) {
    const block = bytes.subarray(from, from + MAX_BLOCK);
    data[to] = block.length;
    data.set(block, to + 1);
  }
  return data;
}
