import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../../browser/harness.js';
import { succeed } from '../command.js';
import { folderWith, frame, span, traceOf } from './traces.js';

/** Within the timeline: where time starts, and the middle of the Game lane's first row. */
const LEFT = 76;
const GAME_ROW = 32;

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function inspectInBrowser(events) {
  const folder = folderWith(traceOf(events));
  const { stdout } = await succeed(folder, 'inspect trace.json --html');
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  const requestsAndErrors = [];
  page.on('request', (request) => requestsAndErrors.push(request.url()));
  page.on('pageerror', (error) => requestsAndErrors.push(error));
  const url = pathToFileURL(join(folder, 'trace.html')).href;
  await page.goto(url);
  const box = await page.locator('#timeline').boundingBox();
  /** The point of the page that lies a share of the way along the time shown. */
  const at = (share, y = GAME_ROW) => [box.x + LEFT + share * (box.width - LEFT), box.y + y];
  const tooltipAt = async (...where) => {
    await page.mouse.move(...at(...where));
    return page.textContent('.tooltip');
  };
  return { page, url, stdout, requestsAndErrors, at, tooltipAt };
}

test('the page draws the timeline by itself, and names stay text there and in the terminal', async () => {
  const name = '</script><img src=x><!--\u001b[2J';
  const { page, url, stdout, requestsAndErrors, at, tooltipAt } = await inspectInBrowser([
    frame(0, 0, 10, { Game: 9 }),
    span('Game', `command:${name}`, 0, 10),
  ]);
  expect(stdout).toContain('</script><img src=x><!--\\u001b[2J');
  expect(await page.textContent('#findings')).toMatch(/^The Game thread bounds/);
  expect(await page.locator('td').allTextContents()).toContain(name);
  expect(await page.locator('.label').allTextContents()).toEqual([name, 'Frame 0']);
  expect(await tooltipAt(0.5)).toBe(`${name}\n10.00 ms`);
  const [x, y] = at(0.1);
  const { data } = PNG.sync.read(await page.screenshot({ clip: { x, y, width: 1, height: 1 } }));
  expect([...data]).toEqual([0x6a, 0xa3, 0xec, 255]);
  expect(requestsAndErrors).toEqual([url]);
});

test('a span lies under the one that it ran inside, and one far thinner than a pixel can be pointed at', async () => {
  const { tooltipAt } = await inspectInBrowser([
    span('Game', 'pipe:A', 0, 100, { count: 2 }),
    span('Game', 'command:Brief', 50, 50.001, { pipe: 'A' }),
  ]);
  expect(await tooltipAt(0.5)).toBe('A\n100.00 ms\na batch of 2 commands');
  expect(await tooltipAt(0.5, GAME_ROW + 18)).toBe('Brief\n1.0 µs\nfor pipe A');
  expect(await tooltipAt(0.6, GAME_ROW + 18)).toBe('');
});

test('the frames, the pointer and the keys each move the timeline', async () => {
  // Ten frames of 10 ms, and on the game thread a task for each millisecond, named for it.
  const { page, at, tooltipAt } = await inspectInBrowser([
    Array.from({ length: 10 }, (_, number) => frame(number, 10 * number, 10 * number + 10)),
    Array.from({ length: 100 }, (_, ms) => span('Game', `task:${ms}`, ms, ms + 1)),
  ]);
  const timeAt = async (share) => Number.parseInt(await tooltipAt(share), 10);

  await page.mouse.dblclick(...at(0.5));
  expect([await timeAt(0.105), await timeAt(0.905)]).toEqual([10, 90]);
  await page.keyboard.press('+'); // 15 to 85
  expect(await timeAt(0.05)).toBe(18);
  await page.keyboard.press('ArrowLeft'); // 1 to 71
  expect(await timeAt(0.05)).toBe(4);

  await page.mouse.move(...at(0.5));
  await page.mouse.down();
  await page.mouse.move(...at(0.4)); // 8 to 78
  await page.mouse.up();
  expect(await timeAt(0.05)).toBe(11);

  await page.mouse.wheel(0, -347); // Half as long, about the pointer: 9.75 to 44.75
  await expect.poll(() => timeAt(0.25)).toBe(18);
  expect(await timeAt(0.05)).toBe(11);

  expect(await tooltipAt(0.65, -20)).toBe('Frame 6\n10.00 ms\nlatency 10.00 ms');
  await page.mouse.click(...at(0.65, -20)); // 59.5 to 75.5
  expect(await timeAt(0.5)).toBe(67);
});
