import { expect, test } from 'vitest';
import { listShaders } from '../../dist/scene/shaders/catalog.js';

/** On macOS, MoltenVK translates each shader into Metal's language, where these are keywords. */
const METAL_KEYWORDS = [
  'vertex',
  'fragment',
  'kernel',
  'compute',
  'main',
  'device',
  'constant',
  'thread',
  'half',
];

test('no entry point has a name that Metal reserves', () => {
  for (const [shader, wgsl] of listShaders().entries()) {
    const names = [...wgsl.matchAll(/@(?:vertex|fragment|compute)[^{]*?fn (\w+)/g)].map(([, name]) => name);
    expect(names, `shader ${shader}`).not.toEqual([]);
    for (const name of names) expect(METAL_KEYWORDS, `shader ${shader}`).not.toContain(name);
  }
});
