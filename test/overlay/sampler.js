// Draws one of everything, in Node or in a page.
import { start, Worker } from 'renderpipe';
import { createOverlay } from 'renderpipe/overlay';
import { createScene, loadImage } from 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';

/** `file` is a PNG. The pixels are premultiplied, since the colour of a nearly clear one is mostly rounding. */
export async function drawSampler(runtime, file) {
  const scene = createScene({ width: 160, height: 96, samples: 1, background: 'transparent' });
  const view = scene.addView({ width: 24, height: 24, background: [0, 0.5, 1] });
  const [overlay, inner] = await Promise.all([createOverlay(scene), createOverlay(view)]);
  const texture = scene.addTexture(await loadImage(file));
  inner.draw((pen) => pen.text('N', { x: 5 }));
  overlay.draw((pen) => {
    const border = { width: 1.5, color: [1, 0.8, 0] };
    pen.rect({ x: 2.5, y: 2, width: 110, height: 50, radius: 9, color: [0.2, 0, 0.4, 0.7], border });
    pen.text('AVé 日\nwaffle 0123', { x: 57, y: 6, align: 'center', shadow: { offset: [1, 2] } });
    pen.text('g&', { x: 4, y: 36, size: 48, color: [1, 0.5, 0], outline: { width: 2 } });
    pen.image(texture, { x: 120, y: 4, width: 32, radius: 6, opacity: 0.8 });
    pen.image(view.texture, { x: 100, y: 60, tint: [1, 1, 0.5] });
  });
  await runtime.frame(() => scene.render());
  const { pixels } = await scene.readPixels();
  scene.dispose();
  const premultiplied = Array.from(pixels, (value, at) =>
    at % 4 === 3 ? value : (value * pixels[at | 3]) / 255,
  );
  return { pixels: premultiplied, leaks: (await runtime.close()).leaks };
}

export async function drawOnWebGpu(file) {
  const worker = () => new Worker(new URL('./webgpu-worker.js', import.meta.url), { type: 'module' });
  return drawSampler(
    await start({ backend: webgpu(), worker, settings: { workers: 0, checks: true } }),
    file,
  );
}
