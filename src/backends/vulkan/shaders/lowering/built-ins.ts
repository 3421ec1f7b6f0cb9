// Where naga's built-in names differ from WGSL's. A module's own function hides the built-in one of the same name.
import type { Edit } from '../../../../rhi/wgsl/declarations.js';
import type { ModuleScope } from '../../../../rhi/wgsl/module-scope.js';

// naga's own packing needs 8-bit integers, which many devices lack.
const PACK = 'let b = (v & vec4(255)) << vec4(0, 8, 16, 24); return u32(b.x | b.y | b.z | b.w);';
const UNPACK = 'return (vec4(word) << vec4(24, 16, 8, 0)) >> vec4(24);';

const FUNCTIONS = Object.entries({
  pack4xI8: `(v: vec4<i32>) -> u32 { ${PACK} }`,
  pack4xU8: `(v: vec4<u32>) -> u32 { ${PACK} }`,
  pack4xI8Clamp: `(e: vec4<i32>) -> u32 { let v = clamp(e, vec4(-128), vec4(127)); ${PACK} }`,
  pack4xU8Clamp: `(e: vec4<u32>) -> u32 { let v = min(e, vec4(255)); ${PACK} }`,
  unpack4xI8: `(e: u32) -> vec4<i32> { let word = i32(e); ${UNPACK} }`,
  unpack4xU8: `(word: u32) -> vec4<u32> { ${UNPACK} }`,
  subgroupElect: '() -> bool { return subgroupExclusiveAdd(1u) == 0; }',
});

export function supplyBuiltIns(scope: ModuleScope): Edit[] {
  const { source, declarations } = scope;
  const isCalled = (name: string) =>
    source.includes(name) && declarations.some(({ tokens }) => tokens.some(({ text }) => text === name));
  const end = declarations.at(-1)?.end ?? 0;
  return FUNCTIONS.filter(([name]) => !scope.get(name) && isCalled(name)).map(([name, rest]) => ({
    start: end,
    end,
    text: ` fn ${name}${rest}`,
  }));
}

/** naga has constants for ray queries, and silently prefers them to a module's own of the same names. */
export function renameRayConstants({ source, declarations }: ModuleScope): Edit[] {
  if (!source.includes('RAY_')) return [];
  return declarations
    .flatMap(({ attributes, tokens }) => [...attributes.values(), tokens].flat())
    .filter(({ text }) => /^RAY_(FLAG|QUERY_INTERSECTION)_/.test(text))
    .map(({ at }) => ({ start: at, end: at, text: 'renderpipe_' }));
}
