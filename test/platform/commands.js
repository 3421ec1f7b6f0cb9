import { defineCommand, setting, t } from 'renderpipe';

export const askHeapBytes = defineCommand({
  name: 'AskHeapBytes',
  args: {},
  returns: t.f64,
  run: () => setting('heap.bytes'),
});

export const carry = defineCommand({ name: 'Carry', args: { bytes: t.uint8Array }, run() {} });
