// What this layer reads and rewrites in a shader's source. The back end compiles it.
import type { CompilerMessage } from '../../core.js';
import type { Owner } from '../owner.js';

/** The feature that each of WGSL's extensions needs. */
const EXTENSIONS = new Map([
  ['f16', 'shader-f16'],
  ['clip_distances', 'clip-distances'],
  ['dual_source_blending', 'dual-source-blending'],
  ['primitive_index', 'primitive-index'],
  ['subgroups', 'subgroups'],
]);

/** The back end allows all that the GPU can do, and WebGPU only the features that were asked for. */
export function missingExtension({ host, features }: Owner, code: string): CompilerMessage | undefined {
  if (!code.includes('enable')) return undefined;
  for (const { keyword, tokens, start } of host.core.declarationsOf(code)) {
    if (keyword !== 'enable') continue;
    for (const { text: name } of tokens) {
      const feature = EXTENSIONS.get(name);
      if (feature === undefined || features.has(feature)) continue;
      const text = `"enable ${name}" needs the feature "${feature}". Put it in requiredFeatures.`;
      return { line: code.slice(0, start).split('\n').length, text };
    }
  }
  return undefined;
}

/** With no video, only a texture's view can be bound as an external texture. Engines compile such shaders regardless. */
export function withoutExternalTextures({ host }: Owner, code: string): string {
  if (!code.includes('texture_external')) return code;
  const { applyEdits, declarationsOf, find } = host.core;
  const tokens = declarationsOf(code).flatMap((declaration) => declaration.tokens);
  const words = tokens.map(({ text }) => text);
  const names = words.filter(
    (_, index) => words[index + 1] === ':' && words[index + 2] === 'texture_external',
  );
  // Unlike other textures, an external one is loaded with no level.
  const levels = words.flatMap((word, index) => {
    if (word !== 'textureLoad' || words[index + 1] !== '(' || !names.includes(words[index + 2])) return [];
    const close = find(tokens, index + 2, ')');
    const { at } = tokens[close];
    return { start: at, end: at, text: words[close - 1] === ',' ? '0' : ',0' };
  });
  return `${applyEdits(code, levels)}\nalias texture_external = texture_2d<f32>;`;
}
