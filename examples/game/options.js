// What the command line or the page's URL asks for: `--crowd=500` in Node is `?crowd=500` in a page.
import { webgpu } from 'renderpipe/webgpu';
import { windowBackend } from 'renderpipe/window';

const { argv = [], env = {} } = globalThis.process ?? {};
const flags = argv.filter((word) => word.startsWith('--')).map((word) => word.slice(2));
const given = new URLSearchParams(globalThis.location?.search ?? flags.join('&'));
const number = (name, otherwise) => (given.has(name) ? Number(given.get(name)) : otherwise);

export const options = {
  /** A PNG to draw, in place of opening a window. */
  picture: argv.slice(2).find((word) => !word.startsWith('--')),
  width: number('width', 1280),
  height: number('height', 720),
  crowd: number('crowd', 2000),
  samples: number('samples'),
  rows: number('rows'),
};

/** `windowBackend` is Vulkan in Node, and WebGPU in a page. */
export const backend = env.RENDERPIPE_BACKEND === 'webgpu' ? webgpu() : windowBackend();
