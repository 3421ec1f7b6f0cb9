// The scenery: the square, its tower, the lanterns, the stalls and the trees, with the light that falls on them.
import { bloom } from 'renderpipe/scene';
import { paving, RINGS, SPOKES, sky, TO_SUN } from './look.js';
import { around, facing, randomFrom, rgb, Shapes, TAU } from './shapes.js';

const VERMILION = 0xc8372a;
const TIMBER = 0x3a2226;
const TILES = 0x2c3350;
const PAPERS = [0xff6a10, 0xffa028, 0xff4808, 0xffb850].map(rgb);
const POLE_HEIGHT = 7;

function tower() {
  const shapes = new Shapes().lathe(8, [6, 0, 6, 0.5, 5.2, 0.5, 5.2, 1.1, 0, 1.1], 0x77707e);
  for (let storey = 0; storey < 4; storey++) {
    const [size, y] = [3.5 - 0.55 * storey, 1.1 + 3.1 * storey];
    const eaves = size + 2.5;
    const at = [0, y, 0];
    shapes
      .lathe(4, [size + 0.3, 0, size + 0.3, 0.9, size, 0.9], VERMILION, { at, glow: 0.25 })
      .lathe(4, [size, 0.9, size, 2.5], 0xff9430, { at, glow: 1.3 })
      .lathe(4, [size, 2.4, eaves, 2.15], 0xd84a20, { at, glow: 0.2 })
      .lathe(
        4,
        [eaves, 2.15, eaves, 2.3, size + 0.8, 2.7, storey < 3 ? size - 0.6 : 0, storey < 3 ? 3.3 : 4.2],
        TILES,
        { at },
      );
    for (let side = 0; side < 4; side++) {
      const [from, to] = [side + 0.5, side + 1.5].map((corner) => around((corner * TAU) / 4, size + 0.05, y));
      for (let post = 0; post < 5; post++)
        shapes.lathe(4, [0.13, 0, 0.13, 2.5], TIMBER, { at: between(from, to, post / 5) });
      shapes.lantern(6, 0.3, 0xff5410, {
        at: around(((side + 0.5) * TAU) / 4, eaves - 0.2, y + 1.75),
        glow: 3,
      });
    }
  }
  return shapes.lathe(6, [0.2, 14.3, 0.1, 15.5, 0.35, 15.8, 0, 17], 0xffc060, { glow: 1 });
}

function stall() {
  const shapes = new Shapes()
    .lathe(4, [2, 0, 2, 1, 0, 1], TIMBER)
    .lathe(4, [1.5, 1, 1.5, 2.4], 0xff9838, { glow: 1.5 })
    .lathe(4, [0, 2.4, 2.8, 2.1, 2.8, 2.4, 0, 3.6], 0xffffff, { dye: 1, glow: 0.3 });
  for (let corner = 0.5; corner < 4; corner++)
    shapes.lathe(4, [0.09, 0, 0.09, 2.3], TIMBER, { at: around((corner * TAU) / 4, 1.9) });
  return shapes;
}

function cherryTree(random) {
  const shapes = new Shapes().lathe(5, [0.45, 0, 0.22, 1.5, 0.18, 4], TIMBER, { lean: [0.1, 0] });
  for (let puff = 0; puff < 6; puff++) {
    const at = around(puff * 1.26, puff && 1.9, puff ? 3.6 + random() : 5.2);
    shapes.lantern(5, 1.2 + 0.5 * random(), 0xffffff, { at, dye: 1, glow: 0.3 });
  }
  return shapes;
}

const between = (from, to, share) => from.map((value, axis) => value + (to[axis] - value) * share);

/** The feet of the poles, the ends of each piece of cord, and the places of the lanterns. */
function strings() {
  const [poles, cords, lanterns] = [[], [], []];
  function hang(from, to) {
    const count = Math.round(Math.hypot(from[0] - to[0], from[2] - to[2]) / 1.25);
    const pointAt = (share) =>
      between(from, to, share).map((value, axis) => value - (axis === 1) * 0.3 * count * share * (1 - share));
    for (let i = 0; i < count; i++) cords.push(...pointAt(i / count), ...pointAt((i + 1) / count));
    for (let i = 1; i < count; i++) lanterns.push(pointAt(i / count));
  }
  for (let spoke = 0.5; spoke < SPOKES; spoke++) {
    const [angle, next] = [spoke, spoke + 1].map((each) => (each * TAU) / SPOKES);
    let inner = around(angle, 3.5, 9.4);
    for (const radius of RINGS) {
      const top = around(angle, radius, POLE_HEIGHT);
      poles.push(around(angle, radius));
      hang(inner, top);
      hang(top, around(next, radius, POLE_HEIGHT));
      inner = top;
    }
  }
  return { poles, cords, lanterns };
}

/** Returns a function that moves what floats, for a time. */
export function buildFestival(scene, paint) {
  scene.set({
    fog: { near: 8, far: 190 },
    lights: [
      {
        kind: 'directional',
        direction: TO_SUN.map((value) => -value),
        color: rgb(0xff9468),
        intensity: 1.1,
        shadows: true,
      },
      { kind: 'point', position: [0, 5, 0], color: rgb(0xffa860), intensity: 90, range: 40 },
    ],
  });
  scene.addPass(sky);
  scene.addPass(bloom, { threshold: 0.75, intensity: 1.7, spread: 0.62 });

  const random = randomFrom(7);
  const many = (count, valueAt) => Array.from({ length: count }, (_, index) => valueAt(index)).flat();
  const ground = new Shapes().lathe(24, [160, 0, 0, 0], 0xffffff);
  scene.add(ground.addTo(scene, scene.addMaterial(paving)), { castsShadows: false });
  scene.add(tower().addTo(scene, paint));

  const { poles, cords, lanterns } = strings();
  const pole = new Shapes().lathe(5, [0.2, 0, 0.11, 0.5, 0.07, POLE_HEIGHT, 0, POLE_HEIGHT + 0.4], VERMILION);
  scene.addMany(pole.addTo(scene, paint), { positions: poles.flat() });
  const cord = scene.addMesh({ positions: cords, topology: 'line-list' });
  cord.materials[0].set({ baseColor: [...rgb(TIMBER), 1] });
  scene.add(cord, { castsShadows: false });
  const lantern = new Shapes()
    .lantern(6, 0.2, 0xffffff, { at: [0, -0.26, 0], dye: 1, glow: 1.9 })
    .lathe(4, [0.1, -0.1, 0.1, -0.03, 0, 0], TIMBER);
  scene.addMany(lantern.addTo(scene, paint), {
    positions: lanterns.flat(),
    tints: many(lanterns.length, (index) => PAPERS[index % PAPERS.length]),
    castsShadows: false,
  });

  scene.addMany(stall().addTo(scene, paint), {
    positions: many(40, (index) => around((index * TAU) / 40, 52)),
    rotations: many(40, (index) => facing((index * TAU) / 40)),
    tints: many(40, (index) => rgb([0xd8402e, 0xf0dcc0, 0x4050a0][index % 3])),
    castsShadows: false,
  });
  scene.addMany(cherryTree(random).addTo(scene, paint), {
    positions: many(80, (index) => around(index * 2.4, 58 + 12 * random())),
    rotations: many(80, () => facing(random() * TAU)),
    scales: many(80, () => Array(3).fill(0.9 + 0.5 * random())),
    tints: many(80, () => between(rgb(0xff7fa8), rgb(0xffc4d0), random())),
    castsShadows: false,
  });
  return addSkyLanterns(scene, paint, random);
}

function addSkyLanterns(scene, paint, random) {
  const CEILING = 45;
  const starts = Array.from({ length: 260 }, () =>
    around(random() * TAU, 20 + 60 * random(), CEILING * random()),
  );
  const shape = new Shapes().lathe(5, [0, 0, 0.17, 0, 0.28, 0.5, 0, 0.62], 0xff8c28, { glow: 3 });
  const group = scene.addMany(shape.addTo(scene, paint), { count: starts.length, castsShadows: false });
  const [positions, scales] = [new Float32Array(3 * starts.length), new Float32Array(3 * starts.length)];
  return (time) => {
    for (const [index, [x, y, z]] of starts.entries()) {
      const height = (y + 0.5 * time) % CEILING;
      positions.set([x + Math.sin(0.3 * height + index), 8 + height, z], 3 * index);
      // Each grows from nothing and shrinks away, so none is seen to start again.
      scales.fill(Math.min(1, height / 3, (CEILING - height) / 3), 3 * index, 3 * index + 3);
    }
    group.set({ positions, scales });
  };
}
