// Runs cases on one implementation, in a child process that is replaced only after it crashed or hung.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DRIVER = '/usr/lib/chromium/vk_swiftshader_icd.json';
const LAYER = {
  name: 'VK_LAYER_KHRONOS_validation',
  type: 'GLOBAL',
  // Debian 12's own layer misses wrong barriers after dynamic rendering.
  library_path: '/usr/lib/chromium/libVkLayer_khronos_validation.so',
  api_version: '1.4.341',
  implementation_version: '1',
  description: 'validation',
};
const DEADLINE_MS = Number(process.env.GPU_DEADLINE_MS ?? 20_000);

function layerEnvironment(folder) {
  writeFileSync(join(folder, 'layer.json'), JSON.stringify({ file_format_version: '1.2.0', layer: LAYER }));
  return {
    VK_LAYER_PATH: folder,
    VK_INSTANCE_LAYERS: LAYER.name,
    VK_LAYER_VALIDATE_SYNC: '1',
    VK_LAYER_THREAD_SAFETY: '1',
    VK_LAYER_REPORT_FLAGS: 'error,warn,info',
    // By default the layer falls silent about a rule after ten messages, and later cases would pass.
    VK_LAYER_ENABLE_MESSAGE_LIMIT: '0',
    VK_LAYER_LOG_FILENAME: 'stdout',
  };
}

const layerMessages = (output) => output.match(/^Validation (Error|Warning).*\n?.*/gm) ?? [];

export class Side {
  #folder = mkdtempSync(join(tmpdir(), 'renderpipe-differential-'));
  // A file, unlike a pipe, holds all that a case printed by the time its outcome arrives.
  #log = join(this.#folder, 'output');
  #read = 0;
  #child;

  constructor(module, { validate }) {
    this.module = module;
    this.validate = validate;
  }

  async start() {
    const output = openSync(this.#log, 'a');
    this.#child = fork(new URL('./child.js', import.meta.url), [this.module], {
      env: {
        ...process.env,
        VK_ICD_FILENAMES: DRIVER,
        VK_DRIVER_FILES: DRIVER,
        ...(this.validate && layerEnvironment(this.#folder)),
      },
      execArgv: ['--enable-source-maps'],
      serialization: 'advanced',
      stdio: ['ignore', output, output, 'ipc'],
    });
    closeSync(output);
    const { failure } = await this.#answer();
    const printed = this.#newOutput();
    if (failure) throw new Error(`${this.module} did not start: ${failure}\n${printed}`);
    if (this.validate && !printed.includes('CURRENT-VALIDATION-ENABLED')) {
      throw new Error(`${this.module} started without ${LAYER.library_path}\n${printed}`);
    }
    if (layerMessages(printed).length > 0) throw new Error(layerMessages(printed).join('\n'));
  }

  /** Resolves to the case's outcome, or to `{ failure }`. */
  async run({ name, seed }) {
    if (!this.#child) await this.start();
    this.#child.send({ name, seed }, () => {});
    const outcome = await this.#answer();
    const printed = this.#newOutput();
    if (outcome.failure)
      return { failure: `${outcome.failure}\n${printed.replace(/^ ?\d+: 0x.*\n/gm, '').slice(-2000)}` };
    return { ...outcome, stray: [...outcome.stray, ...layerMessages(printed)] };
  }

  /** Resolves to what went wrong while the devices were destroyed. */
  async close() {
    const problems = [];
    if (this.#child) {
      this.#child.disconnect();
      const { failure, code } = await this.#answer();
      if (code !== 0) problems.push(`${this.module}, at its end: ${failure}`);
      problems.push(...layerMessages(this.#newOutput()));
    }
    rmSync(this.#folder, { recursive: true });
    return problems;
  }

  async #answer() {
    const child = this.#child;
    const listening = new AbortController();
    let isLate = false;
    const deadline = setTimeout(() => {
      isLate = true;
      child.kill('SIGKILL');
    }, DEADLINE_MS);
    const ended = ([code, signal]) => {
      this.#child = undefined;
      return {
        code,
        failure: isLate ? `no answer in ${DEADLINE_MS} ms` : `the process ended with ${signal ?? code}`,
      };
    };
    try {
      if (child.exitCode !== null || child.signalCode) return ended([child.exitCode, child.signalCode]);
      return await Promise.race([
        once(child, 'message', { signal: listening.signal }).then(([message]) => message),
        once(child, 'exit', { signal: listening.signal }).then(ended),
      ]);
    } finally {
      clearTimeout(deadline);
      listening.abort();
    }
  }

  #newOutput() {
    const all = readFileSync(this.#log);
    const text = all.subarray(this.#read).toString();
    this.#read = all.length;
    return text;
  }
}
