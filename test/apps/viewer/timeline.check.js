import { expect, test } from 'vitest';
import { cli } from '../cli/command.js';
import { FLAT, LONG, morphing, RED, until, useViewer } from './page.js';

const open = useViewer();

async function openTimeline(flags, options) {
  const page = await open(morphing(), `${FLAT} ${flags}`, options);
  await until(page.color).toEqual(RED);
  await page.click('#tab-threads');
  await until(page.lanes).toContain('Game');
  return page;
}

/** Stalls the page, and returns what the pointer is told over the stall's bar. */
async function stall(page) {
  await page.click('#stall');
  await until(page.text('#timeline-note')).toMatch(/^Paused on the stall/);
  const bar = await page.locator('.bar.stall').boundingBox();
  const lengths = await page.locator('.fold text').allTextContents();
  // It is to scale: no fold lies over it, whatever else took time.
  for (const fold of await page.locator('.fold path').all()) {
    const { x, width } = await fold.boundingBox();
    expect(x + width / 2 < bar.x || x + width / 2 > bar.x + bar.width, `${lengths}`).toBe(true);
  }
  await page.mouse.move(bar.x + bar.width / 2, bar.y + bar.height / 2);
  return page.textContent('.tooltip');
}

const inspect = async (page, flags = '') =>
  (await cli(page.folder, `inspect ${(await page.download('#trace')).path} ${flags}`.trim())).stdout;

test('the timeline, and its trace, show what each switch does to the threads', LONG, async () => {
  const page = await openTimeline('--workers 2', { viewport: { width: 920, height: 700 } });
  expect(await page.lanes()).toEqual(['Game', 'Render', 'Worker 1', 'Worker 2', 'RHI']);
  await until(() => page.count('#chart .badge')).toBe(6);
  expect(Math.min(await page.count('line.gate'), await page.count('line.join'))).toBeGreaterThan(0);
  await until(page.text('.figures')).toMatch(/^[\d.]+ fps · Game thread\s[\d.]+ ms a frame$/);
  expect((await page.locator('.figures').boundingBox()).height).toBeLessThan(25);

  await page.uncheck('#pipes label:has-text("SkeletalMesh") input');
  await until(() => page.count('.bar.batch')).toBe(0);
  await page.check('#pipes label:has-text("SkeletalMesh") input');
  await until(() => page.count('.bar.batch')).toBeGreaterThan(0);

  await page.check('[name=frameLag][value="0"]');
  await page.check('[name=pipeMode][value="1"]');
  await until(() => page.count('line.gate')).toBe(0);
  expect(await inspect(page)).toMatch(
    /RP_MODE_CHANGED: The pipe mode changed: 2 in frames? .*, then 1 in frame/,
  );
  expect(await page.isDisabled('#pipes input >> nth=0')).toBe(true);

  expect(await stall(page)).toMatch(/^the page was blocked\n\d{3,}\.\d\d ms$/);
  expect(await page.textContent('.key .stall')).toBe('page blocked');
  const { stalls, threads } = JSON.parse(await inspect(page, '--json'));
  const { ms } = stalls.find(({ name }) => name === 'Stall');
  expect(ms).toBeGreaterThan(499);
  expect(threads.find(({ name }) => name === 'Game').busyMs).toBeGreaterThan(ms);
  expect(page.faults()).toEqual([]);
});

test('with no threads, their switches are off, and the page is still what stalls', LONG, async () => {
  const page = await openTimeline('--workers 1');
  await page.check('[name=threads][value=none]');
  await until(page.lanes).toEqual(['Game', 'Worker 1']);
  expect([await page.count('canvas'), page.workers().length, await page.color()]).toEqual([1, 1, RED]);
  expect(await page.count('#panel-threads input:enabled')).toBe(3);
  expect(await page.locator('fieldset:disabled .note').allTextContents()).toEqual(
    Array(3).fill('Off, since there is no Render thread.'),
  );
  expect(await stall(page)).toMatch(/^the page was blocked\n/);
  expect(await page.textContent('#chart')).not.toMatch(/render thread/i);
  expect(await inspect(page)).toMatch(/RP_GAME_STALLED: The Game thread was blocked for \d+ ms/);
});

test('the keyboard alone moves the camera, steps through the bars and dismisses a notice', LONG, async () => {
  const page = await open(morphing(), `${FLAT} --threads render --workers 0`);
  const { keyboard } = page;
  const press = async (key, times = 1) => {
    for (let count = 0; count < times; count++) await keyboard.press(key);
  };
  const tabTo = async (id) => {
    for (let count = 0; count < 30 && (await page.evaluate(() => document.activeElement.id)) !== id; count++)
      await press('Tab');
    expect(await page.evaluate(() => document.activeElement.id)).toBe(id);
  };
  await until(page.color).toEqual(RED);
  await tabTo('picture');
  expect(await page.innerText('#keys')).toMatch(/R resets/);
  await press(' ');
  expect(await page.getAttribute('#play', 'aria-label')).toBe('Play');
  const width = async () => page.shape().then(({ left, right }) => right - left);
  await press('-', 6);
  await until(width).toBeCloseTo(0.88 ** 7, 1);
  await press('=', 2);
  await until(width).toBeCloseTo(0.88 ** 5, 1);
  await press('Shift+ArrowRight', 3);
  await until(page.shape).toMatchObject({ left: expect.closeTo(0.38, 1), right: expect.closeTo(0.91, 1) });
  await press('r');
  await until(width).toBeCloseTo(0.88, 1);

  await page.pick({ 'broken.glb': 'no' });
  await until(() => page.isVisible('#notice')).toBe(true);
  await press('Escape');
  expect(await page.isVisible('#notice')).toBe(false);

  await tabTo('tab-view');
  await press('ArrowLeft');
  await until(page.lanes).toEqual(['Game', 'Render']);
  // A second drawing has a frame before it, to reach back to.
  const firstDrawing = await page.innerHTML('#chart');
  await until(() => page.innerHTML('#chart')).not.toBe(firstDrawing);
  await tabTo('chart');
  const described = [];
  for (const key of ['Home', 'ArrowDown', 'Home', 'ArrowRight', 'ArrowLeft', 'End']) {
    await press(key);
    const { x, y } = await page.locator('#chart .cursor').boundingBox();
    described.push({ x, y, text: await page.textContent('.tooltip') });
  }
  const [game, below, first, second, back, last] = described;
  for (const { text } of described) expect(text).toMatch(/^.+\n[\d.]+ [mµ]s$/);
  expect([below.y > game.y, back, second.x >= first.x, last.x > first.x]).toEqual([true, first, true, true]);
  expect(second).not.toEqual(first);
  expect(await page.textContent('#pause')).toBe('Resume');

  // While it is paused, the list of frames reaches back from the frame that is shown.
  async function framesOfGame() {
    await page.focus('#chart');
    const numbers = new Set();
    for (let [count, before] = [0, '']; count < 40; count++) {
      await press('ArrowRight');
      const bar = await page.$eval('#chart .cursor', (cursor) => cursor.outerHTML);
      if (bar === before) break;
      before = bar;
      numbers.add((await page.textContent('.tooltip')).match(/^frame (\d+)/)?.[1]);
    }
    return [...numbers].filter(Boolean).map(Number);
  }
  await press('Escape');
  const [shown] = await framesOfGame();
  await page.selectOption('#frames', '2');
  expect((await framesOfGame()).slice(0, 2)).toEqual([shown - 1, shown]);
});

test(
  'on a phone, a tap describes a bar, fingers move the camera, and every result is in sight',
  LONG,
  async () => {
    const viewport = { width: 390, height: 664 };
    const page = await open(morphing(), `${FLAT} --workers 2`, { viewport, hasTouch: true, isMobile: true });
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...xs) =>
      session.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x, id) => ({ x, y: 150, id })) });
    const width = async () => page.shape().then(({ left, right }) => right - left);
    await until(page.color).toEqual(RED);
    const whole = await width();
    await touch('touchStart', 95, 295);
    await touch('touchMove', 145, 245);
    await touch('touchEnd');
    await until(width).toBeCloseTo(whole / 2, 1);
    await page.tap('#reset');
    await until(width).toBeCloseTo(whole, 1);

    async function expectInSight(...selectors) {
      for (const selector of selectors) {
        const { x, y, width, height } = await page.locator(selector).boundingBox();
        const hidden = Math.max(-x, -y, x + width - viewport.width, y + height - viewport.height);
        expect([selector, hidden < 1, height > 20]).toEqual([selector, true, true]);
      }
    }
    await page.locator('#copy').scrollIntoViewIfNeeded();
    await page.pick({ 'broken.glb': 'no' });
    await until(() => page.isVisible('#notice')).toBe(true);
    await expectInSight('#notice', '#picture');
    await page.tap('#dismiss');

    await page.tap('#tab-threads');
    await page.tap('#stall');
    await until(page.text('#timeline-note')).toMatch(/^Paused on the stall/);
    await expectInSight('#picture', '#chart', '#stall', '#timeline-note');
    const bar = await page.locator('.bar.stall').boundingBox();
    await page.touchscreen.tap(bar.x + bar.width / 2, bar.y + bar.height / 2);
    await until(page.text('.tooltip')).toMatch(/^the page was blocked\n[\d.]+ ms$/);
    await expectInSight('.tooltip');

    // The chart moves whenever its button reads Pause, and a tap on a bar makes that Resume.
    await page.tap('#pause');
    expect([await page.textContent('#pause'), await page.textContent('.tooltip')]).toEqual(['Pause', '']);
    await until(() => page.count('.bar.stall')).toBe(0);
    const lane = await page.locator('.lane rect >> nth=0').boundingBox();
    await page.touchscreen.tap(lane.x + 1, lane.y + lane.height / 2);
    await until(page.text('.tooltip')).toMatch(/^.+\n[\d.]+ [mµ]s$/);
    expect(await page.textContent('#pause')).toBe('Resume');
    await page.tap('[name=pipeMode][value="1"]');
    await until(() => page.count('line.gate')).toBe(0);
    await expectInSight('#chart');
    expect(await page.evaluate(() => [document.documentElement.scrollWidth, scrollY])).toEqual([390, 0]);
    expect(page.faults()).toEqual([]);
  },
);
