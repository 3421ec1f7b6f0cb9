import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../browser/harness.js';
import { colored, FLAT, GREEN, LONG, morphing, openViewer, RED, until } from './page.js';
import { product } from './product.js';

/** Each test has a browser of its own, since it may break the GPU's process. */
async function open(model, flags, options) {
  const browser = await launchBrowser(options);
  onTestFinished(() => browser.close());
  return { browser, page: await openViewer(browser, model, flags) };
}

test('copies that cannot be drawn are refused, and the scene and its timeline go on', LONG, async () => {
  const { page } = await open(morphing(), `${FLAT} --workers 1 --set heap.bytes=${96 * 2 ** 20}`);
  async function expectRefusal(copies, message) {
    await page.setCopies(copies);
    await until(page.text('#notice-text')).toMatch(message);
    await until(() => page.inputValue('#copies')).toBe('1');
    await page.click('#dismiss');
    await until(page.shape).toMatchObject({ shapes: 1, left: expect.closeTo(0.06, 1) });
    await page.click('#tab-threads');
    await until(page.text('#rate')).toMatch(/[1-9]/);
    expect(await page.isHidden('#notice')).toBe(true);
  }
  await until(page.color).toEqual(RED);
  await expectRefusal(250_000, /^RP_MODEL_TOO_LARGE: .*heap/);
  await page.check('[name=threads][value=render]');
  await until(page.lanes).toEqual(['Game', 'Render', 'Worker 1']);

  const dense = colored(GREEN).indices(Array(100).fill([0, 1, 2]).flat());
  await page.pick({ 'dense.glb': dense.glb() });
  await until(page.color).toEqual(GREEN);
  await expectRefusal(250_000, /25,000,000 triangles, .* on a software GPU. Use 20,000 at most/);
  expect(page.faults()).toEqual([]);
});

test(
  'a first frame that fails keeps the scene before it, and the frames keep their numbers',
  LONG,
  async () => {
    const lamps = colored(RED).edit((json) => {
      json.extensionsUsed = ['KHR_lights_punctual'];
      json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point' }] } };
      for (let count = 0; count < 5000; count++)
        json.scenes[0].nodes.push(json.nodes.push({ extensions: { KHR_lights_punctual: { light: 0 } } }) - 1);
    });
    const { page } = await open(colored(GREEN), '--samples 1 --shadow none --threads none --set frameLag=0');
    await page.click('#tab-threads');
    await until(page.text('#rate')).toMatch(/\d/);
    await page.pick({ 'lamps.glb': lamps.glb() });
    await until(page.text('#notice-text')).toMatch(/RP_TOO_MANY_LIGHTS/);
    await until(() => page.isHidden('#status')).toBe(true);
    await page.click('#dismiss');
    expect([await page.textContent('#title'), await page.color()]).toEqual(['red.glb', GREEN]);
    const failedAt = await page.innerHTML('#chart');
    await until(() => page.innerHTML('#chart')).not.toBe(failedAt);
    // On one thread with no lag, a frame is presented before the next begins. A miscounted one would reach into that.
    const outlines = await page.getAttribute('.bar.frame', 'd');
    expect([outlines.match(/M/g).length, await page.isHidden('#notice')]).toEqual([1, true]);
  },
);

test.each(['frames are on their way', 'nothing is drawn'])(
  'a device that is lost while %s is reported, and starting again brings the view back',
  LONG,
  async (when) => {
    const { browser, page } = await open(product(), `${FLAT} --workers 1`);
    const zoomedOut = { left: expect.closeTo(0.5 - 0.88 ** 2 / 2, 1.5) };
    await page.selectOption('#variant', 'Moss');
    await until(page.color).toEqual(GREEN);
    if (when === 'nothing is drawn') await page.click('#play');
    await page.locator('#picture').press('-');
    await until(page.shape).toMatchObject(zoomedOut);

    await (await browser.newBrowserCDPSession()).send('Browser.crashGpuProcess');
    await until(page.text('#failure-text')).toMatch(/^RP_DEVICE_LOST: /);
    await until(() => page.isDisabled('#save')).toBe(true);
    await until(() => page.workers().length).toBe(0);
    await page.click('#start-again');
    await until(page.color).toEqual(GREEN);
    await until(page.shape).toMatchObject(zoomedOut);
    await until(() => page.count('.messages > :not([hidden])')).toBe(0);
    expect(page.faults()).toEqual([]);
  },
);

test('with no adapter the cause stays, whatever is opened or dismissed', LONG, async () => {
  const { page } = await open(morphing(), '--workers 0', { hasAdapter: false });
  await until(page.text('#failure-text')).toMatch(/^RP_NO_DEVICE: /);
  await page.pick({ 'other.glb': product().glb() });
  await until(page.text('#title')).toBe('other.glb');
  expect(await page.labels('#animation')).toContain('Slide (2 s)');
  await page.pick({ 'broken.glb': 'no' });
  await until(page.text('#notice-text')).toMatch(/^RP_BAD_MODEL/);
  await page.keyboard.press('Escape');
  expect([await page.isVisible('#notice'), await page.isVisible('#start-again')]).toEqual([false, true]);
  expect(await page.textContent('#failure-text')).toMatch(/^RP_NO_DEVICE: /);
});
