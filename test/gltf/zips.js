// Zips built in code, so that each field can also be made wrong.
import { crc32, deflateRawSync } from 'node:zlib';

/** Little-endian numbers, each given as its width in bytes and its value. */
const fields = (...pairs) =>
  Buffer.concat(
    pairs.map(([width, value]) => Buffer.from(new BigUint64Array([BigInt(value)]).buffer, 0, width)),
  );

const extraField = (id, data) => Buffer.concat([fields([2, id], [2, data.length]), data]);

/**
 * `files` has the contents for each name, or an object with `data` and any field to set. `isStreamed` puts sizes after
 * the data, and `is64` writes every number that can be wide as wide.
 */
export function zip(files, { isStreamed = false, is64 = false, comment = '', method: usual = 8 } = {}) {
  const [body, directory] = [[], []];
  let length = 0;
  for (const [key, file] of Object.entries(files)) {
    const given = file.data === undefined ? { data: file } : file;
    const data = Buffer.from(given.data);
    const { name = Buffer.from(key), method = usual, crc = crc32(data), size = data.length } = given;
    const { flags = isStreamed ? 8 : 0, mode = 0o100644, start = length, unicodeName } = given;
    const packed = method === 0 ? data : deflateRawSync(data);
    const narrow = (value) => [4, is64 ? 0xffffffff : value];
    const start45 = fields([2, 45], [2, flags], [2, method], [4, 0]);
    const sizes = fields([4, crc], narrow(packed.length), narrow(size));
    const extras = Buffer.concat([
      extraField(0x5455, Buffer.alloc(5)),
      ...(is64 ? [extraField(1, fields([8, size], [8, packed.length], [8, start]))] : []),
      ...(unicodeName
        ? [extraField(0x7075, Buffer.concat([fields([1, 1], [4, crc32(name)]), Buffer.from(unicodeName)]))]
        : []),
    ]);
    const local = Buffer.concat([
      fields([4, 0x04034b50]),
      start45,
      isStreamed ? Buffer.alloc(12) : sizes,
      fields([2, name.length], [2, 0]),
      name,
      packed,
      ...(isStreamed ? [fields([4, 0x08074b50]), sizes] : []),
    ]);
    body.push(local);
    length += local.length;
    const lengths = fields([2, name.length], [2, extras.length], [8, 0], [2, mode], narrow(start));
    directory.push(
      Buffer.concat([fields([4, 0x02014b50], [2, 0x31e]), start45, sizes, lengths, name, extras]),
    );
  }
  const [count, size] = [directory.length, Buffer.concat(directory).length];
  const end64 = [
    fields([4, 0x06064b50], [8, 44], [4, 0], [8, 0], [8, count], [8, count], [8, size], [8, length]),
    fields([4, 0x07064b50], [4, 0], [8, length + size], [4, 1]),
  ];
  const end = is64 ? Buffer.alloc(12, 0xff) : fields([2, count], [2, count], [4, size], [4, length]);
  return Buffer.concat([
    ...body,
    ...directory,
    ...(is64 ? end64 : []),
    fields([4, 0x06054b50], [4, 0]),
    end,
    fields([2, comment.length]),
    Buffer.from(comment),
  ]);
}
