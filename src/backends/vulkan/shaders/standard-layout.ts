// WGSL's `uniform_buffer_standard_layout` lets a uniform buffer be laid out as a storage buffer is, which naga refuses.
// So such a module's uniform buffers are read-only storage buffers while naga runs, and become uniform again after.
import { applyEdits, type Token } from '../../../rhi/wgsl/declarations.js';
import type { Expression } from '../../../rhi/wgsl/expressions.js';
import { ModuleScope } from '../../../rhi/wgsl/module-scope.js';
import { NagaError } from './naga.js';
import { Rewriter } from './rewriter.js';
import { Op, readString, type SpirvModule, Storage, stringOperands } from './spirv.js';

const EXTENSION = 'uniform_buffer_standard_layout';

export function refusesUniformLayout(error: unknown): boolean {
  return error instanceof NagaError && /Alignment requirements for address space Uniform/.test(error.message);
}

/** Whether a type has neither atomics nor an array with no length, which only a real storage buffer may hold. */
function isConstructible(scope: ModuleScope, type: Expression | null): boolean {
  const { token, template } = scope.resolve(type);
  const struct = scope.get(token.text);
  if (struct) return scope.membersOf(struct).every((member) => isConstructible(scope, member.type));
  if (token.text === 'array') return template.length === 2 && isConstructible(scope, template[0]);
  return token.text !== 'atomic';
}

function uniformSpacesIn(tokens: readonly Token[]): Token[] {
  return tokens.filter(
    ({ text }, index) =>
      text === 'uniform' && tokens[index - 1]?.text === '<' && /^(var|ptr)$/.test(tokens[index - 2]?.text),
  );
}

/** Gives the new source, and the names of the variables that have moved. */
export function uniformsAsStorage(source: string): [source: string, uniforms: string[]] {
  const scope = new ModuleScope(source);
  const changed = scope.declarations.filter(
    (each) =>
      uniformSpacesIn(each.tokens).length > 0 &&
      (each.keyword !== 'var' || isConstructible(scope, scope.definitionOf(each).type)),
  );
  const edits = changed
    .flatMap(({ tokens }) => uniformSpacesIn(tokens))
    .map(({ text, at }) => ({ start: at, end: at + text.length, text: 'storage' }));
  const variables = changed.filter(({ keyword }) => keyword === 'var');
  return [applyEdits(source, edits), variables.map(({ name }) => name)];
}

/** The module must have debug names. It loses them, and gains the mark that `needsStandardLayout` looks for. */
export function restoreUniforms(module: SpirvModule, uniforms: readonly string[]): void {
  const named = module.all(Op.Name).filter(({ operands }) => uniforms.includes(readString(operands, 1)[0]));
  // A local may have the same name.
  const isBuffer = (id: number) =>
    module.get(id).op === Op.Variable && module.get(id).operands[2] === Storage.StorageBuffer;
  const pointers = new Set(named.map(({ operands }) => operands[0]).filter(isBuffer));
  module.instructions = module.instructions.filter(({ op }) => op !== Op.Name && op !== Op.MemberName);

  const out = new Rewriter(module);
  for (const id of pointers) out.retype(id, Storage.Uniform, module.pointeeOf(id));
  for (const instruction of out.original) {
    const { op, operands } = instruction;
    if (op === Op.AccessChain && pointers.has(operands[2])) {
      pointers.add(operands[1]);
      operands[0] = out.type(Op.TypePointer, Storage.Uniform, module.pointeeOf(operands[1]));
    }
    out.keep(instruction);
  }
  const decorations = out.globals.findIndex(({ op }) => op === Op.Decorate || op === Op.MemberDecorate);
  out.globals.splice(decorations, 0, { op: Op.SourceExtension, operands: stringOperands(EXTENSION) });
  out.finish();
}

/** SPIR-V has no capability for Vulkan's `uniformBufferStandardLayout`. */
export function needsStandardLayout(module: SpirvModule): boolean {
  return module.all(Op.SourceExtension).some(({ operands }) => readString(operands, 0)[0] === EXTENSION);
}
