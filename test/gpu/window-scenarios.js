// A window needs a process's main thread, so each test runs one of these in a process, and checks what it prints.
import { start } from 'renderpipe';
import { create, createCanvas, installGlobals } from 'renderpipe/gpu';
import { openWindow, windowBackend } from 'renderpipe/window';
import { pixelAt } from '../window/screen.js';

installGlobals();

async function open(window) {
  const device = await (await create().requestAdapter()).requestDevice();
  const errors = [];
  device.onuncapturederror = (event) => {
    event.preventDefault();
    errors.push(event.error.message);
  };
  const canvas = createCanvas(window);
  const context = canvas.getContext('webgpu');
  context.configure({ device, format: 'bgra8unorm' });
  function draw(clearValue) {
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture();
    encoder
      .beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store', clearValue }] })
      .end();
    device.queue.submit([encoder.finish()]);
  }
  /** Draws until the pixel has that colour. The test's deadline ends it otherwise. */
  async function show(color, x, y) {
    while (`${pixelAt(x, y)}` !== `${color}`) {
      canvas.poll();
      draw([...color.map((value) => value / 255), 1]);
      await new Promise(requestAnimationFrame);
    }
    return pixelAt(x, y);
  }
  return { device, canvas, errors, draw, show };
}

const scenarios = {
  async resized() {
    const window = await openWindow({ width: 32, height: 24 });
    const { device, canvas, errors, draw, show } = await open(window);
    const shown = [await show([255, 128, 0], 8, 8)];
    canvas.addEventListener('resize', ({ width, height }) => Object.assign(canvas, { width, height }));
    window.resize(64, 48);
    shown.push(await show([0, 64, 255], 60, 44));
    draw([1, 1, 1, 1]);
    window.close();
    await new Promise(setImmediate);
    // A present that the RHI refused would have been reported by then.
    await device.queue.onSubmittedWorkDone();
    await new Promise(setImmediate);
    return { shown, size: [canvas.width, canvas.height], errors };
  },

  async besideARuntime() {
    const theirs = await openWindow({ width: 64, height: 48 });
    const ours = await openWindow({ width: 16, height: 16 });
    const runtime = await start({ backend: windowBackend(), settings: { threads: 'none' } });
    const { show, errors } = await open(ours);
    const shown = [await show([0, 255, 0], 8, 8)];
    const taken = await open(theirs);
    const hasSurface = theirs.surface > 0;
    taken.draw([1, 0, 0, 1]);
    await new Promise(requestAnimationFrame);
    await runtime.close();
    shown.push(await show([255, 0, 255], 8, 8), await taken.show([0, 0, 255], 40, 40));
    return { shown, hasSurface, errors, refusals: taken.errors };
  },
};

console.log(JSON.stringify(await scenarios[process.argv[2]]()));
