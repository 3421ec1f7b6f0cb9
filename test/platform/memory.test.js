import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { readPicture } from '../apps/cli/command.js';
import { Fixture, folderWith } from '../gltf/fixtures.js';

const MiB = 2 ** 20;
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const options = { encoding: 'utf8', timeout: 50_000, killSignal: 'SIGKILL', stdio: 'pipe' };

/** Runs Node with this much more address space than it takes to load a module. */
function nodeWithSpare(bytes, args, cwd) {
  const measure = `await import('renderpipe'); console.log(fs.readFileSync('/proc/self/status', 'utf8'))`;
  const status = execFileSync(process.execPath, ['--input-type=module', '-e', measure], options);
  const limit = Number(status.match(/VmSize:\s+(\d+)/)[1]) + bytes / 1024;
  const script = `ulimit -v ${limit} && exec "$@"`;
  return execFileSync('sh', ['-c', script, 'sh', process.execPath, ...args], { ...options, cwd });
}

const startEach = (spare, settings) =>
  JSON.parse(nodeWithSpare(spare, [path('./little-memory.js'), JSON.stringify(settings)]));

describe.runIf(process.platform === 'linux')('with too little address space for the default heap', () => {
  test('runtime after runtime takes a smaller one, says so on every thread, and lowers the limits', () => {
    const results = startEach(800 * MiB, [{}, {}, {}, { 'lists.limitBytes': 100 * MiB }]);
    for (const [place, result] of results.entries()) {
      const { bytes } = result;
      expect(result).toEqual({ bytes, onRenderThread: bytes, lists: place < 3 ? bytes / 4 : 100 * MiB });
      expect([64, 128, 256]).toContain(bytes / MiB);
    }
  });

  test('a heap or a pool that cannot be had is refused, and a later start works', () => {
    const refusal = (cause) => expect.stringMatching(`^RenderpipeError: RP_OUT_OF_MEMORY.*${cause}`);
    expect(
      startEach(800 * MiB, [{ 'heap.bytes': 1024 * MiB }, { workers: 28 }, { 'heap.bytes': 100 * MiB }]),
    ).toEqual([
      refusal('1073741824 bytes.*"heap.bytes"'),
      refusal('31 more threads.*"workers"'),
      { bytes: 100 * MiB, onRenderThread: 100 * MiB, lists: 128 * MiB },
    ]);
  });

  const render = (folder, ...nodeFlags) => {
    const command = 'render model.glb --size 16x16 --workers 2 --set scene.shadowSize=256 -o model.png';
    return nodeWithSpare(
      1536 * MiB,
      [...nodeFlags, path('../../dist/cli/main.js'), ...command.split(' ')],
      folder,
    );
  };

  test('the scene is refused with a remedy, and with that a model is drawn through all the threads', async () => {
    const folder = folderWith({ 'model.glb': new Fixture().glb() });
    const remedy = '--disable-wasm-trap-handler';
    expect(() => render(folder)).toThrow(new RegExp(`RP_NO_WEBASSEMBLY.*ulimit -v.*${remedy}`));
    const summary = render(folder, remedy);
    expect(summary).toMatch('Threads: full, 2 workers');
    const { data } = readPicture(folder, 'model.png');
    expect(new Set(data).size).toBeGreaterThan(4);
  });
});
