import { expect, test } from 'vitest';
import { inProcess } from '../support/harness.js';

test('a vector of strings is refused where generated code is forbidden', async () => {
  const { stdout } = await inProcess(
    async (k, begin) => {
      await begin({ threads: 'none', workers: 0 });
      k.noteError(() => k.enqueue(k.Recurse, { depth: 0, at: [5, '0'] }));
      console.log(k.notes().join());
    },
    { flags: ['--disallow-code-generation-from-strings'] },
  );
  expect(stdout).toBe('RP_BAD_ARGUMENT\n');
});
