import { expect, onTestFinished, test } from 'vitest';
import { load, startService } from './load.js';

test('the example service gives each of many uploads at once its own picture or its own error', async () => {
  const { child, url } = await startService();
  onTestFinished(() => child.kill());
  expect(await load(url, 28)).toEqual([]);
});
