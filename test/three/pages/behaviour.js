// What the renderer that the plugin gives does, besides drawing the same pixels.
import * as T from 'three';
import { apps, box, card, put } from './apps.js';
import { countDiffering, createView, pixelsOf, shownBy, sides } from './compare.js';
import { drawInto, stage } from './stage.js';

const nextFrame = () => new Promise(requestAnimationFrame);
const RED = 0xff0000ff;

function redView(renderer) {
  const view = createView(renderer);
  view.scene.background = new T.Color('red');
  return view;
}

export function showRed() {
  redView(sides.bridge).draw();
  return sides.bridge.finished();
}

export async function stillScene() {
  const app = createView(sides.bridge);
  for (const name of ['hierarchy', 'clips on the render thread', 'textures', 'shader uniforms']) {
    await apps[name](app);
  }
  const updates = [];
  for (let frame = 0; frame < 6; frame++) {
    if (frame === 5) app.scene.children[0].position.x++;
    app.draw();
    await sides.bridge.finished();
    updates.push(sides.bridge.info.bridge.updates);
  }
  return { updates, calls: sides.bridge.info.render.calls };
}

/** Counts how often a frame reads a property of one material among many, once they have been drawn a few times. */
export async function readsOfMaterials() {
  const { scene, draw } = createView(sides.bridge);
  let reads = 0;
  const counted = new Proxy(new T.MeshStandardMaterial({ visible: false }), {
    get(material, key) {
      reads++;
      return material[key];
    },
  });
  // As React Three Fiber's is.
  counted.__r3f = { root: { window, render() {} } };
  put(scene, box()).material = counted;
  put(scene, box());
  const counts = [];
  for (let frame = 0; frame < 5; frame++) {
    reads = 0;
    draw();
    counts.push(reads);
    await sides.bridge.finished();
  }
  return [counts[1], counts[4]];
}

const primitivesOf = (object) =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => !(value instanceof Object)));

/** What a library can ask of each renderer as soon as it is made. */
export function answers(parameters) {
  return [false, true].map((renderThread) => {
    class Subclass extends T.WebGLRenderer {
      own = () => this.getPixelRatio();
      screenshot() {
        return 'its own';
      }
    }
    const renderer = new Subclass({ ...parameters, renderThread });
    const { getContext } = renderer;
    renderer.setPixelRatio(1.5);
    renderer.setSize(31, 20);
    const gl = getContext();
    const viewports = [null, new T.WebGLRenderTarget(5, 6), null].map((target) => {
      renderer.setRenderTarget(target);
      return renderer.getCurrentViewport(new T.Vector4()).toArray();
    });
    const answer = {
      isInstance:
        renderer instanceof Subclass && renderer.isWebGLRenderer && gl instanceof WebGL2RenderingContext,
      own: [renderer.own(), renderer.screenshot()],
      lacks: Object.keys(sides.plain).filter((key) => !key.startsWith('_') && !(key in renderer)),
      debug: renderer.debug,
      settings: [
        renderer.coordinateSystem,
        renderer.outputColorSpace,
        renderer.getClearAlpha(),
        renderer.shadowMap.type,
      ],
      capabilities: {
        ...primitivesOf(renderer.capabilities),
        anisotropy: renderer.capabilities.getMaxAnisotropy(),
      },
      attributes: renderer.getContextAttributes(),
      extensions: ['EXT_color_buffer_float', 'WEBGL_compressed_texture_s3tc', 'made_up'].map(
        renderer.extensions.has,
      ),
      limits: [gl.getParameter(gl.MAX_TEXTURE_SIZE), gl.getParameter(gl.VERSION), gl.drawingBufferWidth],
      xr: [renderer.xr.enabled, renderer.xr.isPresenting, renderer.xr.getController(0).isGroup],
      canvas: [renderer.domElement.width, renderer.domElement.style.cssText],
      viewports,
    };
    renderer.dispose();
    return answer;
  });
}

export function counts() {
  return Promise.all(
    [sides.plain, sides.bridge].map(async (renderer) => {
      const app = createView(renderer);
      const { lamp } = stage(app);
      lamp.visible = false;
      const { info } = renderer;
      const { frame } = info.render;
      const materials = renderer.compile(app.scene, app.camera).size;
      const isScene = (await renderer.compileAsync(app.scene, app.camera)) === app.scene;
      const calls = [];
      for (const autoReset of [true, false]) {
        Object.assign(info, { autoReset }).reset();
        app.draw();
        app.draw();
        await renderer.finished?.();
        calls.push(info.render.calls, info.render.triangles);
      }
      info.autoReset = true;
      return { materials, isScene, calls, frames: info.render.frame - frame };
    }),
  );
}

/** Each read is made between two draws, and must see the first. */
export async function reads() {
  const { renderer, scene, camera, draw } = redView(sides.bridge);
  const target = new T.WebGLRenderTarget(2, 2);
  drawInto(renderer, target, scene, camera);
  draw();
  const buffer = new Uint8Array(4);
  const pending = [
    renderer
      .readRenderTargetPixelsAsync(target, 0, 0, 1, 1, buffer)
      .then((filled) => filled === buffer && new Uint32Array(buffer.buffer)),
    createImageBitmap(renderer.domElement).then(pixelsOf),
    new Promise((resolve) => renderer.domElement.toBlob(resolve)).then(createImageBitmap).then(pixelsOf),
    shownBy(renderer),
  ];
  const outside = renderer
    .readRenderTargetPixelsAsync(target, 5, 5, 1, 1, buffer)
    .catch(({ message }) => message);
  scene.background.set('blue');
  drawInto(renderer, target, scene, camera);
  draw();
  return { areRed: (await Promise.all(pending)).map(([pixel]) => pixel === RED), outside: await outside };
}

export async function refusals() {
  const { renderer, draw } = redView(sides.bridge);
  draw();
  const canvas = renderer.domElement;
  const gl = renderer.getContext();
  const other = new OffscreenCanvas(1, 1).getContext('webgl2');
  const attempts = [
    () => renderer.readRenderTargetPixels(new T.WebGLRenderTarget(), 0, 0, 1, 1, new Uint8Array(4)),
    () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4)),
    () => gl.getParameter(gl.VIEWPORT),
    () => canvas.toDataURL(),
    () => document.createElement('canvas').getContext('2d').drawImage(canvas, 0, 0),
    () => other.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, canvas),
    () => renderer.xr.setSession({}),
  ];
  const messages = [];
  for (const attempt of attempts)
    await Promise.resolve()
      .then(attempt)
      .catch(({ message }) => messages.push(message));
  return messages;
}

export async function unsupported() {
  const { scene, draw } = createView(sides.bridge);
  const closed = await createImageBitmap(new ImageData(1, 1));
  closed.close();
  put(scene, card({ map: Object.assign(new T.CanvasTexture(closed), { name: 'closed' }) }));
  put(scene, card({ name: 'external', map: new T.ExternalTexture() }));
  put(scene, card({ name: 'curious', onBeforeCompile: (shader) => shader.numDirLights }));
  for (let frame = 0; frame < 4; frame++) {
    draw();
    await sides.bridge.finished();
  }
  return sides.errors;
}

export async function loseContext() {
  const both = [sides.plain, new T.WebGLRenderer()].map(createView);
  const [, { renderer }] = both;
  for (const app of both) await apps.textures(app);
  const event = (type) => new Promise((resolve) => renderer.domElement.addEventListener(type, resolve));
  const states = [];
  both[1].draw();
  for (const [action, type] of [
    ['forceContextLoss', 'webglcontextlost'],
    ['forceContextRestore', 'webglcontextrestored'],
  ]) {
    renderer[action]();
    await event(type);
    states.push(renderer.getContext().isContextLost());
    both[1].draw();
    await renderer.finished();
  }
  both[0].draw();
  const expected = pixelsOf(sides.plain.domElement);
  const differing = countDiffering(expected, await shownBy(renderer));
  await renderer.dispose();
  return { states, differing };
}

/** More renderers than one worker may have contexts. Only the first keeps drawing, and the last shows its canvas. */
export async function severalRenderers() {
  const views = Array.from({ length: 5 }, () => createView(new T.WebGLRenderer()));
  const plain = createView(sides.plain);
  const [{ scene, camera, renderer: first }] = views;
  const [cube, twin] = [scene, plain.scene].map((parent) => put(parent, box()));
  const differing = [];
  for (let frame = 0; frame < 5; frame++) {
    for (const mesh of [cube, twin]) mesh.rotateY(0.3).material.color.offsetHSL(0.1, 0, 0);
    plain.draw();
    const expected = pixelsOf(sides.plain.domElement);
    const drawing = frame < 4 ? views : [views[0]];
    for (const { renderer } of drawing) renderer.render(scene, camera);
    for (const { renderer } of drawing) differing.push(countDiffering(expected, await shownBy(renderer)));
  }
  const last = views.at(-1);
  redView(first).draw();
  put(last.scene, card({ map: new T.CanvasTexture(first.domElement) })).scale.setScalar(9);
  last.draw();
  const showsFirst = (await shownBy(last.renderer))[32 * 64 + 32] === RED;
  await Promise.all(views.map(({ renderer }) => renderer.dispose()));
  return {
    differing: Math.max(...differing),
    showsFirst,
    isMatrixRight: cube.matrixWorld.equals(twin.matrixWorld),
  };
}

/** As in React's strict mode, whose clean-up may also come before a last frame. */
export async function reuseCanvas() {
  const canvas = document.createElement('canvas');
  const first = createView(new T.WebGLRenderer({ canvas }));
  first.draw();
  first.renderer.dispose();
  const second = redView(new T.WebGLRenderer({ canvas }));
  second.draw();
  const colours = [(await shownBy(second.renderer))[0]];
  second.renderer.dispose();
  second.scene.background.set('lime');
  second.draw();
  colours.push((await shownBy(second.renderer))[0]);
  await second.renderer.dispose();
  return colours.map((colour) => colour.toString(16));
}

/** The first renderer's last frame waits for an image when the second draws. */
export async function replaceWhileDecoding() {
  const first = createView(new T.WebGLRenderer());
  let decode;
  const turn = new Promise((resolve) => {
    decode = resolve;
  });
  const { createImageBitmap: native } = window;
  window.createImageBitmap = (...args) => turn.then(() => native(...args));
  first.scene.background = Object.assign(new T.CanvasTexture(new ImageData(1, 1)), {
    premultiplyAlpha: true,
  });
  first.draw();
  window.createImageBitmap = native;
  const closed = first.renderer.dispose();
  const { renderer, draw } = redView(new T.WebGLRenderer({ canvas: first.renderer.domElement }));
  draw();
  const drawn = renderer.finished();
  decode();
  await Promise.all([closed, drawn]);
  const [pixel] = await shownBy(renderer);
  await renderer.dispose();
  return pixel === RED;
}

/** A composer's last frame may come after the clean-up. */
export async function callAfterEnd() {
  const { renderer, scene, camera, draw } = redView(new T.WebGLRenderer());
  renderer.dispose();
  renderer.forceContextLoss();
  renderer.clear();
  renderer.state.buffers.stencil.setTest(false);
  renderer.compile(scene, camera);
  draw();
  await renderer.finished();
  const code = await renderer.screenshot().catch((error) => error.code);
  await renderer.dispose();
  return code;
}

/** A handler of `resize` that also frees something, which is sent without waiting for a draw. */
export async function resizeWithoutDrawing() {
  const { renderer, scene, draw } = redView(sides.bridge);
  const { geometry } = put(scene, box());
  draw();
  await renderer.finished();
  renderer.setViewport(0, 0, 1, 1);
  renderer.setSize(32, 32);
  renderer.setScissor(0, 0, 32, 16);
  renderer.setScissorTest(true);
  geometry.dispose();
  const before = await shownBy(renderer);
  draw();
  renderer.setScissorTest(false);
  const after = await shownBy(renderer);
  return [before, after].map((pixels) => [pixels.length, pixels[0] === RED, pixels.at(-1) === RED]);
}

/** Another caller takes all of the render thread's room, just ahead of each of the loop's turns. */
export async function loopBesideOtherFrames() {
  const { renderer, draw } = createView(sides.bridge);
  let request;
  const crowd = () => {
    request = requestAnimationFrame(crowd);
    for (let i = 0; i < 2; i++) {
      draw();
      renderer.finished();
    }
  };
  crowd();
  let turns = 0;
  await new Promise((resolve) => renderer.setAnimationLoop(() => ++turns === 3 && resolve()));
  renderer.setAnimationLoop(null);
  cancelAnimationFrame(request);
  return turns;
}

export async function showEachOther() {
  const views = [redView(sides.bridge), createView(new T.WebGLRenderer())];
  views[0].draw();
  for (const [i, { scene }] of views.entries())
    put(scene, card({ map: new T.CanvasTexture(views[1 - i].renderer.domElement) }));
  for (const { draw } of views) draw();
  const isRedShown = (await shownBy(views[1].renderer)).includes(RED);
  await Promise.all([views[0].renderer.finished(), views[1].renderer.dispose()]);
  return isRedShown;
}

export function lackingMembers() {
  const [plain, threaded] = [false, true].map((renderThread) => new T.WebGLRenderer({ renderThread }));
  return Object.keys(plain).filter((key) => !key.startsWith('_') && !(key in threaded));
}

export async function disposeWhileCompiling() {
  const { renderer, scene, camera } = createView(new T.WebGLRenderer());
  const { material } = put(scene, box());
  const compiled = renderer.compileAsync(scene, camera);
  material.dispose();
  return (await compiled) === scene;
}

/** As when the application's files are on another origin than its page. */
export function withoutWorkers() {
  const { Worker: native } = window;
  window.Worker = class extends native {
    constructor() {
      super('http://[');
    }
  };
  try {
    const { renderer, draw } = redView(new T.WebGLRenderer());
    draw();
    return pixelsOf(renderer.domElement)[0] === RED;
  } finally {
    window.Worker = native;
  }
}

export function staysOnPage() {
  const used = document.createElement('canvas');
  const cases = [
    { canvas: used, context: used.getContext('webgl2') },
    { canvas: used },
    { canvas: new OffscreenCanvas(1, 1) },
  ];
  return cases.map((parameters) => {
    const { renderer, draw } = createView(Object.assign(new T.WebGLRenderer(parameters), { setSize() {} }));
    renderer.setClearColor('red');
    draw();
    return pixelsOf(renderer.domElement)[0] === RED;
  });
}

/** Draws two squares with no clear: first from two callbacks of one animation frame, and then from two frames. */
export async function blanking() {
  const { renderer, scene, draw } = createView(sides.bridge);
  renderer.autoClear = false;
  const square = put(scene, card({ color: 'red' }));
  const drawAt = (x) => {
    square.position.x = x;
    draw();
  };
  const sidesShown = async () => {
    const pixels = await shownBy(renderer);
    return [16, 48].map((x) => pixels[32 * 64 + x] === RED);
  };
  const results = [];
  for (let i = 0; i < 2; i++) {
    await Promise.all([-1.4, 1.4].map((x) => nextFrame().then(() => drawAt(x))));
    results.push(await sidesShown());
  }
  for (const x of [-1.4, 1.4]) await nextFrame().then(() => drawAt(x));
  return [...results, await sidesShown()];
}
