// Runs naga, which scripts/build-naga.js puts beside this file. It is loaded by the first call.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Naga from 'naga-wasm';

type Bindings = Pick<typeof Naga, 'parseWgsl' | 'validate' | 'writeSpirv'> & {
  initSync(options: { module: WebAssembly.Module }): void;
};

type Handle = Naga.Module | Naga.ModuleInfo;

/** What naga found wrong, with the lines of source. */
export class NagaError extends Error {}

const CRASHED =
  'The compiler failed on it. It cannot take a texture_external, nor a chain of thousands of operators or "else if".';

// The compiler is loaded once for the thread, and outlives runtimes. Only a crash replaces the instance.
let binary: WebAssembly.Module | undefined;
let instance: Bindings | undefined;

function instantiate(): Bindings {
  binary ??= new WebAssembly.Module(readFileSync(new URL('naga-wasm/naga_bg.wasm', import.meta.url)));
  const bindings: Bindings = createRequire(import.meta.url)('./naga-wasm/bindings.cjs')();
  bindings.initSync({ module: binary });
  return bindings;
}

/** Changes with naga and with each of our passes. It does not load the compiler. */
export function compilerVersion(): string {
  return readFileSync(new URL('naga-wasm/version', import.meta.url), 'utf8');
}

/** Runs `work`, and then frees what it has passed to `own`. */
function withNaga<Result>(work: (naga: Bindings, own: <H extends Handle>(handle: H) => H) => Result): Result {
  instance ??= instantiate();
  const handles: Handle[] = [];
  try {
    return work(instance, (handle) => {
      handles.push(handle);
      return handle;
    });
  } catch (cause) {
    if (!(cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError))
      throw new NagaError((cause as Error).message);
    // A panic or a stack overflow stops naga half way, and leaves its memory unfit for another call.
    instance = undefined;
    throw new NagaError(CRASHED, { cause });
  } finally {
    if (instance) for (const handle of handles) handle.free();
  }
}

/** naga's report, if a name does not resolve or a declared type does not fit. That is less than `validate` asks. */
export function parseError(source: string): string | undefined {
  try {
    withNaga((naga, own) => own(naga.parseWgsl(source)));
    return undefined;
  } catch (error) {
    if (error instanceof NagaError) return error.message;
    throw error;
  }
}

export function parses(source: string): boolean {
  return parseError(source) === undefined;
}

export function validate(source: string): void {
  withNaga((naga, own) => own(naga.validate(own(naga.parseWgsl(source)))));
}

/** The source must have no overrides. */
export function translate(source: string, keepsNames = false): Uint32Array {
  // Vulkan leaves the size of a point undefined unless the shader writes it; in WGSL it is always 1.
  // Clip space stays as WGSL defines it: the back end flips the viewport instead.
  const flags = { adjustCoordinateSpace: false, forcePointSize: true, debug: keepsNames };
  return withNaga((naga, own) => {
    const module = own(naga.parseWgsl(source));
    return naga.writeSpirv(module, own(naga.validate(module)), { flags });
  });
}
