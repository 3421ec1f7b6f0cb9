import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { runScenario, startDisplay } from '../window/display.js';

describe.runIf(process.platform === 'linux')('a canvas on a window', () => {
  let display;
  beforeAll(async () => {
    display = await startDisplay();
  });
  afterAll(() => display?.stop());

  const play = (name) =>
    runScenario('../gpu/window-scenarios.js', name, {}, display.name, { timeout: 50_000 });

  test('shows its frames, follows a resize, and drops the frame after a close', async () => {
    expect(await play('resized')).toEqual({
      shown: [
        [255, 128, 0],
        [0, 64, 255],
      ],
      size: [64, 48],
      errors: [],
    });
  });

  test("outlasts the user's own runtime, and can have that one's window only after it", async () => {
    expect(await play('besideARuntime')).toEqual({
      shown: [
        [0, 255, 0],
        [255, 0, 255],
        [0, 0, 255],
      ],
      hasSurface: true,
      errors: [],
      refusals: [expect.stringMatching(/another runtime presents to this window/)],
    });
  });
});
