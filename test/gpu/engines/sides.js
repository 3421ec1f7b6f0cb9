// Runs an engine's scenes on the module under test and on Dawn, each in a process of its own, both on SwiftShader.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize } from 'node:v8';
import { DAWN, UNDER_TEST } from './modules.js';
import { LAYER_GREETING, validationEnvironment } from './validation.js';

const SWIFTSHADER = '/usr/lib/chromium/vk_swiftshader_icd.json';
const DAWN_GREETING = /^Warning: maxDynamic\w+ artificially reduced.*$/gm;
const SCRIPT = fileURLToPath(new URL('./draw-scenes.js', import.meta.url));

/** What was printed under each scene's name. What came before the first goes with the first. */
function outputByScene(log, names) {
  const [opening, ...rest] = log
    .replace(LAYER_GREETING, '')
    .replace(DAWN_GREETING, '')
    .split(/^# [\w-]+$/m);
  const outputs = [opening + (rest[0] ?? ''), ...rest.slice(1)];
  return names.map((_, index) => outputs[index]?.trim() ?? 'The process ended before this scene.');
}

async function runSide(job, { validate, timeout }) {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-engines-'));
  const logPath = join(folder, 'output.log');
  // One file for both streams keeps the lines of Node, its threads and the layer in order.
  const logFile = openSync(logPath, 'a');
  try {
    const env = { ...process.env, VK_ICD_FILENAMES: SWIFTSHADER, VK_DRIVER_FILES: SWIFTSHADER };
    // Mesa's device selection layer prints an error without it.
    env.XDG_RUNTIME_DIR ??= folder;
    const child = spawn(process.execPath, [SCRIPT, JSON.stringify({ ...job, folder })], {
      env: { ...env, ...(validate && validationEnvironment(folder)) },
      stdio: ['ignore', logFile, logFile],
      timeout,
      killSignal: 'SIGKILL',
    });
    const [code, signal] = await once(child, 'exit');
    const log = readFileSync(logPath, 'utf8');
    const outputs = outputByScene(log, job.names);
    const read = (path) => (existsSync(path) ? deserialize(readFileSync(path)) : {});
    return {
      status: child.killed ? `still running after ${timeout} ms` : (code ?? signal),
      wasValidated: log.search(LAYER_GREETING) >= 0,
      scenes: Object.fromEntries(
        job.names.map((name, index) => [name, { ...read(join(folder, name)), output: outputs[index] }]),
      ),
    };
  } finally {
    closeSync(logFile);
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Gives `{ ours, dawn }`, each with its exit `status` and its `scenes` by name. A scene has its `output`, and either a
 * `picture` or `integers` with the `expected` ones. Dawn also draws a `control`: the picture without the feature.
 */
export async function runBothSides(engine, names, { validate = true, timeout }) {
  if (!existsSync(SWIFTSHADER))
    throw new Error("There is no SwiftShader. Install Debian's chromium package.");
  const [ours, dawn] = await Promise.all([
    runSide({ module: UNDER_TEST, engine, names }, { validate, timeout }),
    runSide({ module: DAWN, engine, names, withControls: true }, { timeout }),
  ]);
  return { ours, dawn };
}
