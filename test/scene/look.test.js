// The studio, environment images, exposure and tone mapping.

import { loadEnvironment } from 'renderpipe/scene';
import { beforeAll, describe, expect, test } from 'vitest';
import { vec3d } from 'wgpu-matrix';
import { card, WHITE } from './models.js';
import { onEachBackend } from './open/stage.js';
import { encoded, expectNear, pixelAt } from './studio.js';

const decoded = (level) => (level <= 10 ? level / 255 / 12.92 : ((level / 255 + 0.055) / 1.055) ** 2.4);
const rgb = (picture, x = 0) => pixelAt(picture, x, 0).slice(0, 3);
const glowing = (emissive, x = 0) => card([x, 0, x + 1, 1], { baseColor: [0, 0, 0, 1], emissive });

/** Red towards -Z, where the left half of a panorama lies, and blue towards +Z. */
let image;
beforeAll(async () => {
  const pixels = Float32Array.from({ length: 64 * 3 }, (_, at) => Number(at % 3 === (at < 96 ? 0 : 2)) / 2);
  image = await loadEnvironment({ width: 64, height: 1, pixels }, { cache: false });
});

onEachBackend((stage) => {
  const show = (width, options, ...models) => {
    const scene = stage.open(width, 1, { view: 'lit', ...options });
    for (const model of models) scene.add(scene.addModel(model));
    return scene;
  };
  const DARK = { lights: [], environment: { intensity: 0 } };

  test('a warm-up draws next to nothing, and leaves nothing in the next picture', async () => {
    const draw = async (...frames) => {
      const camera = { eye: [1, 3, 6], target: [0, 1, 0] };
      const scene = stage.open(16, 16, { view: 'lit', camera, floor: 0, floorShadow: 'soft' });
      scene.add(scene.addModel(card([-1, 0, 1, 3])), { position: [0, 0.5, 0], rotation: [-0.6, 0, 0, 0.8] });
      for (const options of frames) await stage.runtime.frame(() => scene.render(options));
      const { pixels } = await scene.readPixels();
      scene.dispose();
      return pixels;
    };
    expect((await draw({ warmUp: true })).subarray(4).some(Boolean)).toBe(false);
    const plain = await draw({});
    const isShadow = (alpha, at) => at % 4 === 3 && alpha > 0 && alpha < 255;
    expect(plain.some(isShadow)).toBe(true);
    expect(await draw({ warmUp: true }, {})).toEqual(plain);
  });

  test('under the default studio, a matte surface shows its own colour to a camera on any side', async () => {
    const colors = [
      [200, 30, 46],
      [231, 231, 231],
      [128, 128, 128],
      [20, 40, 110],
      [8, 8, 8],
      [0, 0, 0],
      [0, 150, 60],
      [231, 200, 55],
    ];
    const scene = stage.open(colors.length, 1, { view: 'lit' });
    const half = colors.length / 2;
    const instances = colors.map((color, x) =>
      scene.add(
        scene.addModel(
          card([x - half, -1, x + 1 - half, 1], { baseColor: [...color.map(decoded), 1], roughness: 1 }),
        ),
      ),
    );
    for (const [yaw, pitch, rotation] of [
      [0, 0, 0],
      [35, 20, 0],
      [-37, 49, 0],
      [180, 0, 0],
      [100, -60, 0],
      [0, 0, 120],
    ]) {
      const [y, p] = [yaw, pitch].map((degrees) => (degrees * Math.PI) / 360);
      const turn = [
        -Math.cos(y) * Math.sin(p),
        Math.sin(y) * Math.cos(p),
        Math.sin(y) * Math.sin(p),
        Math.cos(y) * Math.cos(p),
      ];
      for (const instance of instances) instance.set({ rotation: turn });
      const eye = [...vec3d.transformQuat([0, 0, 9], turn)];
      scene.set({ camera: { eye, target: [0, 0, 0], halfHeight: 0.5 }, environment: { rotation } });
      const picture = await stage.draw();
      expectNear(
        colors.flatMap((_, x) => rgb(picture, x)),
        colors.flat(),
        3,
      );
    }
  });

  test('an unlit surface shows its own colour through Neutral', async () => {
    const colors = [
      [200, 30, 46],
      [0, 0, 0],
      [60, 120, 231],
    ];
    show(
      3,
      {},
      ...colors.map((color, x) =>
        card([x, 0, x + 1, 1], { baseColor: [...color.map(decoded), 1], unlit: true }),
      ),
    );
    const picture = await stage.draw();
    expectNear(
      colors.flatMap((_, x) => rgb(picture, x)),
      colors.flat(),
    );
  });

  describe('tone mapping', () => {
    function neutral(light) {
      const darkest = Math.min(...light);
      const color = light.map((value) => value - (darkest < 0.08 ? darkest - 6.25 * darkest ** 2 : 0.04));
      const peak = Math.max(...color);
      if (peak < 0.76) return color;
      const mapped = 1 - 0.24 ** 2 / (peak + 0.24 - 0.76);
      const faded = 1 - 1 / (0.15 * (peak - mapped) + 1);
      return color.map((value) => ((value * mapped) / peak) * (1 - faded) + mapped * faded);
    }

    test.each([1, 4])(
      "Neutral is Khronos's curve with %i samples, also for light past the limit",
      async (samples) => {
        const lights = [
          [0.02, 0.3, 0.5],
          [0.5, 0.5, 0.5],
          [1, 0.2, 0.1],
          [6, 2, 0.5],
          [200, 20, 1],
        ];
        show(5, { ...DARK, samples }, ...lights.map(glowing));
        const picture = await stage.draw();
        expectNear(
          lights.flatMap((_, x) => rgb(picture, x)),
          lights.flatMap(neutral).map(encoded),
          2,
        );
      },
    );

    // The greys are those of three.js.
    test.each([
      ['none', [encoded(0.18), 255]],
      ['aces', [127, 242]],
      ['agx', [127, 222]],
    ])('%s maps middle grey and a bright one, after the exposure', async (toneMapping, greys) => {
      show(
        2,
        { ...DARK, toneMapping, exposure: 4 },
        glowing([0.045, 0.045, 0.045]),
        glowing([0.5, 0.5, 0.5], 1),
      );
      const picture = await stage.draw();
      expectNear(
        [...rgb(picture, 0), ...rgb(picture, 1)],
        greys.flatMap((grey) => [grey, grey, grey]),
        2,
      );
    });

    test.each([
      ['none', [255, 255, encoded(0.5)]],
      ['aces', [255, 255, 253]],
      ['agx', [255, 254, 252]],
    ])('under %s, a very bright colour burns out as the curve has it', async (toneMapping, expected) => {
      show(1, { ...DARK, toneMapping }, glowing([200, 20, 0.5]));
      expectNear(rgb(await stage.draw()), expected, 3);
    });

    test.each(['neutral', 'aces'])('under %s, an overexposed unlit surface is white', async (toneMapping) => {
      show(1, { toneMapping, exposure: 1e7 }, card([0, 0, 1, 1], { baseColor: WHITE, unlit: true }));
      expectNear(rgb(await stage.draw()), [255, 255, 255]);
    });

    test('a very bright edge is antialiased as a white one is', async () => {
      const behind = card([0, 0, 1, 1, -1], { baseColor: [0, 0, 0, 1] });
      show(1, { ...DARK, samples: 4 }, behind, card([0, 0, 0.5, 1], { emissive: [100, 100, 100] }));
      expectNear(rgb(await stage.draw()), [encoded(0.25), encoded(0.25), encoded(0.25)], 2);
    });
  });

  describe('an environment image', () => {
    const matte = card([0, 0, 1, 1], { baseColor: WHITE, roughness: 1, specularStrength: 0 });
    const HALF = encoded(0.5);

    test('replaces the studio and its sun, turns, and is scaled', async () => {
      const scene = show(
        2,
        { environment: { image }, background: 'environment', toneMapping: 'none' },
        matte,
      );
      const both = async () => {
        const picture = await stage.draw();
        return [...rgb(picture, 0), ...rgb(picture, 1)];
      };
      expectNear((await both()).slice(2), [HALF, HALF, 0, 0], 2);
      scene.set({ environment: { image, rotation: 180, intensity: 0.25 }, exposure: 2 });
      const turned = await both();
      expectNear([turned[0], ...turned.slice(3)], [encoded(0.25), 0, 0, encoded(0.25)], 2);
      // A quarter turn counter-clockwise takes the red from -Z to -X.
      scene.set({
        environment: { image, rotation: 90 },
        exposure: 1,
        camera: { eye: [0, 0, -5], target: [-1, 0, -5] },
      });
      expectNear(await both(), [HALF, 0, 0, HALF, 0, 0]);
    });

    test("may be a view's own, and the scene can go back to the studio", async () => {
      const scene = show(1, { toneMapping: 'none' }, matte);
      const inStudio = rgb(await stage.draw());
      const view = scene.addView({ environment: { image } });
      expect(rgb(await stage.draw())).toEqual(inStudio);
      expectNear([rgb(await view.readPixels())[2]], [HALF], 2);
      scene.set({ environment: { image } });
      view.remove();
      expect(rgb(await stage.draw())).not.toEqual(inStudio);
      scene.set({ environment: {} });
      expect(rgb(await stage.draw())).toEqual(inStudio);
      expect(await scene.pick(0, 0)).not.toBeNull();
    });

    test('and the other options of the look refuse bad values by name', () => {
      const scene = stage.open(1, 1);
      for (const [options, message] of [
        [{ environment: { image: loadEnvironment } }, 'await loadEnvironment'],
        [{ environment: { image, sky: [1, 1, 1] } }, 'environment.sky'],
        [{ environment: { rotation: Number.NaN } }, 'environment.rotation cannot be NaN'],
        [{ exposure: 0 }, 'exposure cannot be 0'],
        [{ toneMapping: 'filmic' }, 'toneMapping cannot be "filmic"'],
      ])
        expect(() => scene.set(options)).toThrow(message);
    });
  });
});
