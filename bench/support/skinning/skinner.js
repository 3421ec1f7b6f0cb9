import { Kernels } from '../../../dist/scene/kernels/kernels.js';

const CACHE_LINE = 64;
const PAGE = 2 ** 16;

/** The scene's skinning kernel on a memory of its own, with room for the vertices of `copies` characters. */
export function createSkinner({ pack, poses, cacheLength, scratchBytes }, copies) {
  let end = CACHE_LINE;
  function reserve(bytes) {
    const address = end;
    end += Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;
    return address;
  }
  const source = reserve(pack.byteLength);
  const deformations = poses.map((pose) => reserve(pose.byteLength));
  const scratch = reserve(scratchBytes + CACHE_LINE);
  const output = reserve(copies * cacheLength * 4);
  const pages = Math.ceil(end / PAGE);
  const { run, words, floats } = new Kernels(
    new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true }),
  );
  words.set(pack, source / 4);
  for (const [index, pose] of poses.entries()) floats.set(pose, deformations[index] / 4);
  return {
    /** `cacheLength` floats for each copy. */
    vertices: floats.subarray(output / 4, output / 4 + copies * cacheLength),
    /** The copies take the poses in turn. */
    skin(first = 0, last = copies) {
      for (let copy = first; copy < last; copy++)
        run.deform(source, deformations[copy % poses.length], output + copy * cacheLength * 4, scratch);
    },
  };
}
