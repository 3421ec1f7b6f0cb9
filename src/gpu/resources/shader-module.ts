import type { CompilerMessage, ShaderHandle } from '../../core.js';
import { refuse } from '../errors.js';
import { dictionary, label, text } from '../idl/convert.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';
import { missingExtension, withoutExternalTextures } from './wgsl.js';

const moduleDescriptor = dictionary({ label, code: text });

export class GPUCompilationMessage {
  readonly message: string;
  readonly type: GPUCompilationMessageType;
  readonly lineNum: number;
  readonly linePos: number;
  readonly offset: number;
  readonly length: number;

  /** Line 0 stands for no place. */
  constructor(
    type: GPUCompilationMessageType,
    { text, line, column = 1, length = 0 }: CompilerMessage,
    code: string,
  ) {
    const linesAbove = code.split('\n', Math.max(line - 1, 0));
    this.message = text;
    this.type = type;
    this.lineNum = line;
    this.linePos = line === 0 ? 0 : column;
    this.offset = linesAbove.reduce((sum, above) => sum + above.length + 1, column - 1);
    this.length = length;
  }
}

export class GPUCompilationInfo {
  readonly messages: readonly GPUCompilationMessage[];

  constructor(messages: GPUCompilationMessage[]) {
    this.messages = Object.freeze(messages);
  }
}

export class GPUShaderModule extends GPUObjectBase<State<ShaderHandle>> {
  readonly #code: string;
  readonly #refusal: CompilerMessage | undefined;

  constructor(state: State<ShaderHandle>, code: string, refusal: CompilerMessage | undefined) {
    super(state);
    this.#refusal = refusal;
    this.#code = code;
  }

  async getCompilationInfo(): Promise<GPUCompilationInfo> {
    const state = this[STATE];
    await state.owner.host.builds.settled();
    if (state.error === undefined || state.owner.isLost) return new GPUCompilationInfo([]);
    const [fault = this.#refusal ?? { line: 0, text: state.error.message }, ...notes] =
      state.failure?.compilerMessages ?? [];
    return new GPUCompilationInfo(
      [fault, ...notes].map(
        (each) => new GPUCompilationMessage(each === fault ? 'error' : 'info', each, this.#code),
      ),
    );
  }
}

export function createShaderModule(owner: Owner, descriptor: unknown): GPUShaderModule {
  const { label, code } = moduleDescriptor(descriptor, 'the descriptor');
  const state = new State<ShaderHandle>(owner, 'shader module', label);
  const refusal = missingExtension(owner, code);
  const module = new GPUShaderModule(state, code, refusal);
  state.build(module, 'createShaderModule()', (rhi) => {
    if (refusal !== undefined) refuse(refusal.text);
    return rhi.createShader({ label, wgsl: withoutExternalTextures(owner, code) });
  });
  return module;
}
