import { BufferUsage, device } from 'renderpipe';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_INLINE_BYTES } from '../../../dist/backends/vulkan/accelerator/accelerator.js';
import { text, u64 } from '../../../dist/backends/vulkan/api/codecs.js';
import { Page, scratch } from '../../../dist/backends/vulkan/api/scratch.js';
import { readBuffer, submit } from '../../rhi/support/commands.js';
import { startVulkan } from './running.js';
import { startStandIn } from './stand-in.js';

const SIZE = 4 * MAX_INLINE_BYTES;

/** Fills each `[offset, bytes]` of a new buffer with a value of its own, and checks what is read back. */
async function writeAndCheck(writes) {
  const buffer = device.createBuffer({ size: SIZE, usage: BufferUsage.COPY_SRC | BufferUsage.COPY_DST });
  const expected = new Uint8Array(SIZE);
  const list = device.createList();
  device.record(list, (rhiList) => {
    for (const [index, [offset, bytes]] of writes.entries()) {
      expected.fill(index + 1, offset, offset + bytes);
      rhiList.writeBuffer(buffer, offset, expected.subarray(offset, offset + bytes));
    }
  });
  await submit(list);
  const bytes = await readBuffer(buffer);
  device.release(buffer);
  expect([...bytes]).toEqual([...expected]);
}

test.each([true, false])(
  'small and large uploads that overlap keep their order (accelerator: %s)',
  async (on) => {
    const runtime = await startVulkan({ threads: 'none', workers: 0, 'vulkan.accelerator': on });
    onTestFinished(() => runtime.close());
    const sizes = [4, 64, MAX_INLINE_BYTES, 256, MAX_INLINE_BYTES + 4];
    await writeAndCheck(Array.from({ length: 100 }, (_, index) => [(index * 1172) % 3000, sizes[index % 5]]));
  },
);

test('only an upload that is too large for the command buffer is copied from staging memory', async () => {
  const gpu = await startStandIn();
  await writeAndCheck([
    [0, MAX_INLINE_BYTES],
    [MAX_INLINE_BYTES, MAX_INLINE_BYTES + 4],
  ]);
  expect(gpu.calls('vkCmdUpdateBuffer').map(({ args }) => args[3])).toEqual([MAX_INLINE_BYTES]);
  const copied = gpu.calls('vkCmdCopyBuffer').map(({ args }) => args[3][0].size);
  expect(copied).toEqual([MAX_INLINE_BYTES + 4, SIZE]);
});

test('a size keeps all of its bits, and a text all of its characters and its end', () => {
  const page = new Page(8);
  for (const size of [0, 2 ** 31, 2 ** 32 + 4, Number.MAX_SAFE_INTEGER]) {
    u64.write(page, 0, size);
    expect([page.view.getBigUint64(0, true), u64.read(page, 0)]).toEqual([BigInt(size), size]);
  }
  scratch.page.bytes.fill(0xff, 0, 64);
  text.write(page, 0, '漢'.repeat(8));
  expect(new TextDecoder().decode(scratch.page.bytes.subarray(0, 25))).toBe(`${'漢'.repeat(8)}\0`);
  scratch.release();
});
