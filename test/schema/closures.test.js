import { expect, test } from 'vitest';
import { inProcess } from '../support/process.js';

test('a vector of strings is refused where generated code is forbidden', async () => {
  const { stdout } = await inProcess(new URL('./closures.programs.js', import.meta.url), 'sendBadVector', {
    flags: ['--disallow-code-generation-from-strings'],
  });
  expect(stdout).toBe('RP_BAD_ARGUMENT\n');
});
