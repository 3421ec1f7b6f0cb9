import { execFile } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { decode, pointer, proto, register, unregister } from 'koffi';
import { start } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  Accelerator,
  acceleratedFunctions,
  MAX_INLINE_BYTES,
} from '../../../dist/backends/vulkan/accelerator/accelerator.js';
import { buildAccelerator } from '../../../dist/backends/vulkan/accelerator/build.js';
import { bind } from '../../../dist/backends/vulkan/api/bind.js';
import { deviceCommands } from '../../../dist/backends/vulkan/api/generated/commands.js';
import { VulkanDrawEncoder } from '../../../dist/backends/vulkan/recording/draw-encoder.js';
import { VulkanEncoder } from '../../../dist/backends/vulkan/recording/encoder.js';
import { Native, storeHandle } from '../../../dist/backends/vulkan/shared-words.js';
import { allocate, free } from '../../../dist/memory/heap.js';
import { i32 } from '../../../dist/memory/views.js';
import { commandTable, nativeOf } from '../../../dist/rhi/driver/index.js';
import { encode, header, Op, replay } from '../../../dist/rhi/driver/stream.js';
import { picture, run, startVulkan } from './running.js';

const COMMAND_BUFFER = 0xfedc_ba98_7654_3210n;
const RESOURCES = 8;
/** Rows that the runtime has not reached, under handles of several generations. */
const resources = Array.from({ length: RESOURCES }, (_, place) => ((place * 290 + 1) << 20) | (5000 + place));

/** For each argument that points at memory, how many words it points at. */
const pointedAt = {
  vkCmdBindDescriptorSets: (args) => ({ 5: 2, 7: args[6] }),
  vkCmdBindVertexBuffers: () => ({ 3: 2, 4: 2 }),
  vkCmdSetViewport: () => ({ 3: 6 }),
  vkCmdSetScissor: () => ({ 3: 4 }),
  vkCmdSetBlendConstants: () => ({ 1: 4 }),
};

/** Real function pointers, which note their arguments in `log`. */
function recordingFunctions(log) {
  const functions = acceleratedFunctions.map((name) => {
    const note = (...args) => {
      for (const [place, words] of Object.entries(pointedAt[name]?.(args) ?? {}))
        args[place] = words === 0 ? [] : [...decode(args[place], 'uint32_t', words)];
      log.push([name, ...args]);
    };
    const types = deviceCommands[name].parameters.map(({ native }) => native);
    const callback = register(note, pointer(proto('void', types)));
    onTestFinished(() => unregister(callback));
    return [name, callback];
  });
  const byName = new Map(functions);
  return (name) => byName.get(name) ?? null;
}

/** The TypeScript translator, which notes the commands that are neither for draws nor small uploads. */
function notingEncoder(find, log) {
  const encoder = new VulkanDrawEncoder(bind(deviceCommands, find));
  encoder.commands = COMMAND_BUFFER;
  encoder.writeBuffer = (buffer, offset, size, data) => {
    if (size === 0 || size > MAX_INLINE_BYTES) log.push(['writeBuffer', buffer, offset, size, data]);
    else VulkanEncoder.prototype.writeBuffer.call(encoder, buffer, offset, size, data);
  };
  for (const name of Object.keys(commandTable)) encoder[name] ??= (...args) => log.push([name, ...args]);
  return encoder;
}

const fieldValues = {
  u32: fc.oneof(fc.constantFrom(0, 2, 4, MAX_INLINE_BYTES, MAX_INLINE_BYTES + 4), fc.nat()),
  i32: fc.integer(),
  f32: fc.float({ noNaN: true, noDefaultInfinity: true }),
  resource: fc.constantFrom(...resources),
  data: fc.nat(65_536),
  text: fc.nat(),
};

function commandNamed(name) {
  return fc.record({
    op: fc.constant(Op[name]),
    fields: fc.tuple(...Object.values(commandTable[name]).map((type) => fieldValues[type])),
    offsets: fc.array(fc.nat(), { maxLength: name === 'setBindGroup' ? 12 : 0 }),
    jumps: fc.boolean(),
  });
}

const anyStream = fc
  .tuple(
    commandNamed('setRenderPipeline'),
    fc.array(fc.oneof(...Object.keys(commandTable).map(commandNamed)), { maxLength: 60, size: 'max' }),
  )
  .map(([first, rest]) => [first, ...rest]);

/** Returns the stream's blocks. It begins in the first. */
function write(commands) {
  const newBlock = () => allocate((commands.length + 1) * 128);
  const blocks = [newBlock()];
  let at = blocks[0];
  for (const { op, fields, offsets, jumps } of commands) {
    const end = encode(at, op, fields);
    i32.set(offsets, end);
    i32[at] = header(op, end - at + offsets.length);
    at = end + offsets.length;
    if (!jumps) continue;
    blocks.push(newBlock());
    i32.set([header(Op.jump, 2), blocks.at(-1)], at);
    at = blocks.at(-1);
  }
  i32[at] = header(Op.end, 1);
  return blocks;
}

test('the accelerator makes the same calls as the TypeScript translator, for any stream', async () => {
  const runtime = await start({ backend: nullBackend(), settings: { threads: 'none', workers: 0 } });
  onTestFinished(() => runtime.close());
  for (const [place, resource] of resources.entries()) {
    storeHandle(nativeOf(resource) + Native.object, 0x8000_0001_8000_0000n + BigInt(place));
    storeHandle(nativeOf(resource) + Native.layout, 0x9000_0002_9000_0000n + BigInt(place));
  }
  const { file, problem } = buildAccelerator();
  expect(problem).toBeNull();
  const log = [];
  const find = recordingFunctions(log);
  const encoder = notingEncoder(find, log);
  // It has no Vulkan functions, so a draw that the accelerator handed back would throw.
  const others = notingEncoder(() => null, log);
  const accelerator = new Accelerator(file, find);
  const seen = new Set();

  const property = fc.property(anyStream, (commands) => {
    const blocks = write(commands);
    replay(blocks[0], encoder);
    const expected = log.splice(0);
    accelerator.translate(blocks[0], COMMAND_BUFFER, others);
    for (const block of blocks) free(block);
    expect(log.splice(0)).toEqual(expected);
    expect(expected).toHaveLength(commands.length);
    for (const [name] of expected) seen.add(name);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
  expect([...seen]).toEqual(expect.arrayContaining([...acceleratedFunctions, 'insertDebugMarker']));
});

describe('on a real driver', () => {
  async function drawAll(accelerated) {
    const translate = vi.spyOn(Accelerator.prototype, 'translate');
    const runtime = await startVulkan({ threads: 'none', workers: 0, 'vulkan.accelerator': accelerated });
    try {
      const pictures = [
        await picture('rectangles'),
        await picture('indirect'),
        await run('stencilAndBlend'),
        await run('cells', { count: 1500 }),
      ];
      return { pictures, wasUsed: translate.mock.calls.length > 0 };
    } finally {
      translate.mockRestore();
      await runtime.close();
    }
  }

  test('the setting switches the accelerator, and the pixels stay the same', async () => {
    const { pictures, wasUsed } = await drawAll(true);
    expect([wasUsed, pictures[0]]).toEqual([true, 'RR...G..G']);
    expect(await drawAll(false)).toEqual({ pictures, wasUsed: false });
  });

  test('with no compiler and nothing in the cache, TypeScript draws', async () => {
    useEmptyCache();
    vi.stubEnv('CC', 'no-such-compiler');
    const { pictures, wasUsed } = await drawAll(true);
    expect([wasUsed, pictures[0]]).toEqual([false, 'RR...G..G']);
  });
});

/** Returns the folder that the library will be built in. Its name would trouble a shell. */
function useEmptyCache() {
  const home = mkdtempSync(join(tmpdir(), "cache $HOME 'é; "));
  vi.stubEnv('XDG_CACHE_HOME', home);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  return join(home, 'renderpipe');
}

describe('building', () => {
  async function buildInAnotherProcess() {
    const build = new URL('../../../dist/backends/vulkan/accelerator/build.js', import.meta.url);
    const script = `console.log(JSON.stringify((await import(${JSON.stringify(build)})).buildAccelerator()))`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);
    return JSON.parse(stdout);
  }

  test('processes that start together leave one library, which later ones use without a compiler', async () => {
    const folder = useEmptyCache();
    const builds = await Promise.all([1, 2, 3].map(buildInAnotherProcess));
    const files = readdirSync(folder).map((name) => join(folder, name));
    expect(files).toHaveLength(1);
    vi.stubEnv('CC', 'no-such-compiler');
    for (const build of [...builds, buildAccelerator()])
      expect(build).toEqual({ file: files[0], problem: null });
  });

  test('a file in the cache that does not load is built again', async () => {
    useEmptyCache();
    const build = await buildInAnotherProcess();
    writeFileSync(build.file, 'damaged');
    expect(buildAccelerator()).toEqual({ file: build.file, problem: null });
  });

  test('the source compiles without warnings', () => {
    useEmptyCache();
    vi.stubEnv('CC', 'cc -Wall -Wextra -pedantic -Werror');
    expect(buildAccelerator().problem).toBeNull();
  });

  test.each([
    ['missing', 'no-such-compiler', /no C compiler "no-such-compiler".*install gcc/],
    ['failing', 'cc --no-such-flag', /"cc" failed with .*no-such-flag/],
  ])('a %s compiler is named, and leaves nothing in the cache', (_, compiler, message) => {
    const folder = useEmptyCache();
    vi.stubEnv('CC', compiler);
    expect(buildAccelerator()).toEqual({ file: null, problem: expect.stringMatching(message) });
    expect(readdirSync(folder)).toEqual([]);
  });

  test('nothing is loaded from a folder that other users can write to', () => {
    const folder = useEmptyCache();
    expect(buildAccelerator().problem).toBeNull();
    chmodSync(folder, 0o777);
    expect(buildAccelerator()).toEqual({
      file: null,
      problem: expect.stringMatching(/other users can write/),
    });
  });

  test('a cache that cannot be made is named', () => {
    writeFileSync(useEmptyCache(), '');
    expect(buildAccelerator().problem).toMatch(/cannot be made.*XDG_CACHE_HOME/);
  });
});
