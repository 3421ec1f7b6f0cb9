// Three.js's own settings, of which each thread has a copy. Only what the page changes is sent.

import { globals } from '../classes.js';
import type { Edit, Primitive, Reflected } from '../protocol.js';

const read = (): Record<string, Record<string, Primitive>> => ({
  ShaderChunk: { ...globals.ShaderChunk },
  ColorManagement: {
    enabled: globals.ColorManagement.enabled,
    workingColorSpace: globals.ColorManagement.workingColorSpace,
  },
});

/** Shader chunks are too long to send them all, so only those that have changed since this module loaded are sent. */
const initial = read();

export class Globals {
  #sent: Reflected = { ...initial, ColorManagement: { enabled: true, workingColorSpace: 'srgb-linear' } };

  compare(): Edit | undefined {
    const now = read();
    const edit: Edit = { set: [] };
    for (const [name, values] of Object.entries(now)) {
      const set = Object.entries(values).filter(([key, value]) => value !== this.#sent[name][key]);
      if (set.length > 0) edit.set.push([name, { set }]);
    }
    this.#sent = now;
    return edit.set.length > 0 ? edit : undefined;
  }
}
