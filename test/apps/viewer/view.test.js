import { expect, test } from 'vitest';
import { BLUE, colored, FLAT, GREEN, LONG, paint, panorama, RED, sheet, until, useViewer } from './page.js';
import { AWKWARD, product } from './product.js';

const open = useViewer();
const heightOf = (page) => async () => {
  const { top, bottom } = await page.shape();
  return bottom - top;
};

test('any clip plays, pauses and scrubs, and variants and cameras can be chosen', LONG, async () => {
  const page = await open(product(), `${FLAT} --threads none`);
  await until(page.color).toEqual(RED);
  expect(await page.labels('#animation')).toEqual(['None', 'Still (1 s)', 'Slide (2 s)']);
  expect(await page.labels('#variant')).toEqual(['Default', 'Moss', AWKWARD, 'all']);
  expect(await page.labels('#camera')).toEqual(['Automatic', 'Far', 'Unnamed 1']);

  await page.selectOption('#animation', 'Slide (2 s)');
  await until(page.text('#position')).toMatch(/^(?!0\.00).* \/ 2\.00 s$/);
  const left = async () => (await page.shape()).left;
  // The clip's box is 12 wide, and has margins of 6%.
  for (const [time, share] of [
    ['2', 0.06 + (0.88 * 8) / 12],
    ['0', 0.06],
    ['1', 0.06 + (0.88 * 4) / 12],
  ]) {
    await page.fill('#scrubber', time);
    await until(left).toBeCloseTo(share, 1);
  }
  expect(await page.getAttribute('#play', 'aria-label')).toBe('Play');

  await page.selectOption('#variant', AWKWARD);
  await until(page.color).toEqual(BLUE);
  await page.selectOption('#variant', 'all');
  await until(page.color).toEqual(GREEN);
  await until(page.text('#command')).toContain(' --animation Slide --time 1 --variant 2 ');

  await page.selectOption('#camera', 'Unnamed 1');
  await until(heightOf(page)).toBeCloseTo(4 / 16, 1);
  await page.selectOption('#camera', 'Far');
  await until(heightOf(page)).toBeCloseTo(4 / (60 * Math.tan(0.4)), 1);
  // It orbits the model, and not a point just in front of the lens.
  await page.locator('#picture').press('ArrowLeft');
  await until(page.text('#command')).toContain(' --target 0,1,0 ');

  await page.selectOption('#camera', 'Automatic');
  await page.selectOption('#projection', 'Orthographic');
  await page.selectOption('#up', '-Y');
  await until(page.text('#command')).toContain(' --up -y --orbit 0,0 --orthographic ');
  await until(page.shape).toMatchObject({ left: expect.closeTo(0.06 + (0.88 * 4) / 12, 1) });

  await page.click('#play');
  await until(page.text('#position')).not.toBe('1.00 / 2.00 s');
  await page.selectOption('#animation', 'None');
  await until(() => page.isHidden('#transport')).toBe(true);

  // A picture that does not change is not drawn again.
  const submitsInTenFrames = () =>
    page.evaluate(async () => {
      const { submit } = GPUQueue.prototype;
      let submits = 0;
      GPUQueue.prototype.submit = function (...given) {
        submits++;
        submit.apply(this, given);
      };
      for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
      GPUQueue.prototype.submit = submit;
      return submits;
    });
  await until(submitsInTenFrames).toBe(0);
  await page.click('#tab-threads');
  await until(submitsInTenFrames).toBeGreaterThan(0);
  expect(page.faults()).toEqual([]);
});

test(
  'a panorama, the exposure and the tone mapping light the picture, which is saved as it is shown',
  LONG,
  async () => {
    const matte = { ...paint([1, 1, 1]), pbrMetallicRoughness: { metallicFactor: 0 } };
    const page = await open(
      sheet().material(matte),
      '--threads none --samples 1 --shadow none --orbit front',
    );
    await page.pick({ 'green.hdr': panorama(GREEN) });
    await until(page.color).toEqual(GREEN);
    await until(() => page.labels('#environment')).toEqual(['Studio', 'green.hdr']);

    const green = async () => (await page.pixel())[1];
    await page.selectOption('#toneMapping', 'None');
    await page.fill('#exposure', '-2');
    // A quarter, in sRGB, to within five levels.
    await until(green).toBeCloseTo(137, -1);
    await page.selectOption('#toneMapping', 'AgX');
    await until(async () => (await page.pixel())[0]).toBeGreaterThan(20);

    await page.pick({ 'cut.hdr': '#?RADIANCE\n' });
    await until(page.text('#notice-text')).toMatch(/^RP_BAD_IMAGE: "cut.hdr": /);

    await page.selectOption('#background', 'Transparent');
    const { width, height, data } = await page.save();
    const middle = 4 * ((height >> 1) * width + (width >> 1));
    expect([...data.subarray(middle, middle + 4), data[3]]).toEqual([...(await page.pixel()), 255, 0]);
    expect(await page.textContent('#command')).toBe(
      `renderpipe render red.glb --size ${width}x${height} --orbit 0,0 --environment green.hdr --background transparent ` +
        '--exposure 0.25 --tone-mapping agx --shadow none --samples 1 -o red-view.png',
    );
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.click('#copy');
    await until(page.text('#copied')).toBe('Copied.');
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      await page.textContent('#command'),
    );
    expect(page.faults()).toEqual([]);
  },
);

test(
  'the model is framed at any width, and a camera that was moved stays through every change',
  LONG,
  async () => {
    const page = await open(colored(RED), `${FLAT} --threads none`, {
      viewport: { width: 1000, height: 560 },
    });
    await until(heightOf(page)).toBeCloseTo(0.88, 1);
    await page.mouse.move(100, 100);
    await page.mouse.wheel(0, -300);
    await until(heightOf(page)).toBeGreaterThan(0.97);
    await page.setViewportSize({ width: 600, height: 560 });
    await page.click('#reset');
    await until(page.shape).toMatchObject({ left: expect.closeTo(0.06, 1), right: expect.closeTo(0.94, 1) });

    await page.mouse.move(100, 100);
    await page.mouse.wheel(0, 1200);
    await until(heightOf(page)).toBeLessThan(0.15);
    const far = await heightOf(page)();
    await page.setCopies(2);
    await until(page.shape).toMatchObject({ shapes: 2 });
    expect(await heightOf(page)()).toBeCloseTo(far, 2);
    await page.click('#tab-threads');
    await page.check('[name=threads][value=render]');
    await until(page.lanes).toContain('Render');
    await page.click('#tab-view');
    await until(heightOf(page)).toBeCloseTo(far, 2);

    await page.mouse.dblclick(100, 100);
    await until(page.shape).toMatchObject({ shapes: 2, left: expect.closeTo(0.06, 1) });
    expect(page.faults()).toEqual([]);
  },
);
