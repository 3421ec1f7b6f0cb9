// Starts the threads, and then plays the game in a window, or draws one moment of it into a PNG.
import { device, start, Worker } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { openWindow } from 'renderpipe/window';
import { Game } from './game.js';
import { createHud } from './hud.js';
import { backend, options } from './options.js';

const { picture, width, height, crowd } = options;
const window = picture ? undefined : await openWindow({ title: 'Lantern Night', width, height });
const runtime = await start({
  backend,
  worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
});
// With no GPU, pixels are most of a frame's cost.
const isSlow = window && device.info.type === 'software';
const { samples = isSlow ? 1 : 4, rows = isSlow ? 360 : Infinity } = options;
const scene = createScene({ width, height, samples });
const game = new Game(scene, crowd);
const drawHud = await createHud(scene);

async function play() {
  const held = (...codes) => Number(codes.some((code) => window.isDown(code)));
  let title, picking;
  // The picture's pixels for each of the window's.
  let scale = 1;
  for (let before = await window.nextFrame(); ; ) {
    const now = await window.nextFrame();
    // After a stall, the game slows down and does not jump.
    const seconds = Math.min((now - before) / 1000, 0.2);
    before = now;

    for (const event of window.poll()) {
      if (event.type === 'close' || (event.type === 'key' && event.key === 'Escape')) return picking;
      if (event.type === 'key' && event.key === 'p') game.isFrozen = !game.isFrozen;
      // Frames go on while the answer comes back from the GPU.
      if (event.type === 'click' && title)
        picking = scene
          .pick(event.pixelX * scale, event.pixelY * scale)
          .then((hit) => game.greet(hit?.instance));
    }
    if (window.width === 0) continue;
    scale = Math.min(rows / window.height, 1);
    const [width, height] = [window.width, window.height].map((side) => Math.ceil(side * scale));

    await runtime.frame(() => {
      game.update(seconds, {
        forward: held('KeyW', 'ArrowUp') - held('KeyS', 'ArrowDown'),
        turn: held('KeyA', 'ArrowLeft') - held('KeyD', 'ArrowRight'),
        hurry: held('ShiftLeft', 'ShiftRight'),
      });
      drawHud(game, width, height);
      scene.set({ width, height });
      scene.render({ surface: window.surface });
    });
    const latest = `Lantern Night: ${game.score} of ${game.goal} lit`;
    if (latest !== title) window.setTitle(latest);
    title = latest;
  }
}

async function drawPicture() {
  function walk(seconds) {
    for (let step = 0; step < seconds * 30; step++) game.update(1 / 30, { forward: 1, turn: 0, hurry: 0 });
  }
  walk(1);
  game.greet(game.waiting[0]);
  walk(0.35);
  await runtime.frame(() => {
    drawHud(game, width, height);
    scene.render();
  });
  // It works only in Node, so its name is kept from the bundler.
  const studio = 'renderpipe/studio';
  const { savePicture } = await import(/* @vite-ignore */ studio);
  await savePicture(picture, await scene.readPixels());
}

await (window ? play() : drawPicture());
window?.close();
scene.dispose();
await runtime.close();
