import type { CompilerMessage, ShaderHandle } from '../../core.js';
import { refuse } from '../errors.js';
import { dictionary, label, text } from '../idl/convert.js';
import type { Owner } from '../owner.js';
import { GPUObjectBase, STATE, State } from '../state.js';

const moduleDescriptor = dictionary({ label, code: text });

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

  constructor(state: State<ShaderHandle>, code: string) {
    super(state);
    this.#code = code;
  }

  async getCompilationInfo(): Promise<GPUCompilationInfo> {
    const state = this[STATE];
    await state.owner.host.builds.settled();
    if (state.error === undefined || state.owner.isLost) return new GPUCompilationInfo([]);
    const [fault = { line: 0, text: state.error.message }, ...notes] = state.failure?.compilerMessages ?? [];
    return new GPUCompilationInfo(
      [fault, ...notes].map(
        (each) => new GPUCompilationMessage(each === fault ? 'error' : 'info', each, this.#code),
      ),
    );
  }
}

/** The back end allows all that the GPU can do. */
function checkExtensions(code: string, features: ReadonlySet<string>): void {
  if (!code.includes('enable')) return;
  for (const [, names] of code.replace(COMMENTS, ' ').matchAll(ENABLE)) {
    for (const name of names.split(',')) {
      const feature = EXTENSIONS.get(name.trim());
      if (feature !== undefined && !features.has(feature))
        refuse(`"enable ${name.trim()}" needs the feature "${feature}". Put it in requiredFeatures.`);
    }
  }
}

export function createShaderModule(owner: Owner, descriptor: unknown): GPUShaderModule {
  const { label, code } = moduleDescriptor(descriptor, 'the descriptor');
  const state = new State<ShaderHandle>(owner, 'shader module', label);
  const module = new GPUShaderModule(state, code);
  state.build(module, 'createShaderModule()', (rhi) => {
    checkExtensions(code, owner.features);
    return rhi.createShader({ label, wgsl: code });
  });
  return module;
}
