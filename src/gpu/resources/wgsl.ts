// What this layer reads and rewrites in a shader's source. The back end compiles it.
import type { CompilerMessage } from '../../core.js';

/** The feature that each of WGSL's extensions needs. */
const EXTENSIONS = new Map([
  ['f16', 'shader-f16'],
  ['clip_distances', 'clip-distances'],
  ['dual_source_blending', 'dual-source-blending'],
  ['primitive_index', 'primitive-index'],
  ['subgroups', 'subgroups'],
]);

const COMMENTS = /\/\/.*|\/\*[\s\S]*?\*\//g;
const ENABLE = /\benable\s([^;]*);/g;
const EXTERNAL = /(\p{XID_Continue}+)\s*:\s*texture_external\b/gu;
const LOAD = /\btextureLoad\s*\(\s*(\p{XID_Continue}+)/gu;

/** All else keeps its place. */
function withoutComments(code: string): string {
  return code.replace(COMMENTS, (comment) => comment.replace(/[^\n]/g, ' '));
}

/** The back end allows all that the GPU can do, and WebGPU only the features that were asked for. */
export function missingExtension(code: string, features: ReadonlySet<string>): CompilerMessage | undefined {
  if (!code.includes('enable')) return undefined;
  const bare = withoutComments(code);
  for (const { 1: names, index } of bare.matchAll(ENABLE)) {
    for (const name of names.split(',').map((each) => each.trim())) {
      const feature = EXTENSIONS.get(name);
      if (feature === undefined || features.has(feature)) continue;
      const text = `"enable ${name}" needs the feature "${feature}". Put it in requiredFeatures.`;
      return { line: bare.slice(0, index).split('\n').length, text };
    }
  }
  return undefined;
}

/** The index of the bracket that closes the one at `open`. */
function closing(code: string, open: number): number {
  let [at, depth] = [open, 1];
  while (depth > 0 && ++at < code.length) depth += code[at] === '(' ? 1 : code[at] === ')' ? -1 : 0;
  return at;
}

/** With no video, only a texture's view can be bound as an external texture. Engines compile such shaders regardless. */
export function withoutExternalTextures(code: string): string {
  if (!code.includes('texture_external')) return code;
  const bare = withoutComments(code);
  const names = Array.from(bare.matchAll(EXTERNAL), ([, name]) => name);
  let rewritten = code;
  // Unlike other textures, an external one is loaded with no level.
  for (const { 1: name, index } of [...bare.matchAll(LOAD)].reverse()) {
    if (!names.includes(name)) continue;
    const open = bare.indexOf('(', index);
    const end = closing(withoutComments(rewritten), open);
    const level = rewritten.slice(open, end).trimEnd().endsWith(',') ? '0' : ',0';
    rewritten = rewritten.slice(0, end) + level + rewritten.slice(end);
  }
  return `${rewritten}\nalias texture_external = texture_2d<f32>;`;
}
