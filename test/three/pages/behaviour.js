import { createRenderer } from 'renderpipe/three';
import * as T from 'three';
import { apps, box, put } from './apps.js';
import { countDiffering, createView, pixelsOf, sides } from './compare.js';

export async function stillScene() {
  const app = createView(sides.bridge);
  for (const name of ['hierarchy', 'clips on the render thread', 'textures', 'shader uniforms']) {
    await apps[name](app);
  }
  const updates = [];
  for (let frame = 0; frame < 4; frame++) {
    if (frame === 3) app.scene.children[0].position.x++;
    app.draw();
    await sides.bridge.finished();
    updates.push(sides.bridge.info.bridge.updates);
  }
  return { updates, calls: sides.bridge.info.render.calls };
}

/** Draws a frame that stays unanswered until the returned function is called. */
async function blockRenderThread({ scene, draw }) {
  // With no shared memory an answer is a message, and none is heard between microtasks.
  if (!crossOriginIsolated) {
    draw();
    return () => {};
  }
  const blocked = new Promise((resolve) => sides.worker.addEventListener('message', resolve, { once: true }));
  put(scene, new T.Group()).name = 'gate';
  draw();
  const { word } = (await blocked).data;
  return () => {
    Atomics.store(word, 0, 1);
    Atomics.notify(word, 0);
  };
}

export async function lag(frames) {
  const both = [createView(sides.plain), createView(sides.bridge)];
  await sides.bridge.finished();
  const before = { ...sides.bridge.info.bridge };
  const raycaster = new T.Raycaster();
  const meshes = both.map(({ scene }) => put(scene, box()));
  const unblock = await blockRenderThread(both[1]);
  let hits = 0;
  for (let frame = 0; frame < frames; frame++) {
    for (const [side, { scene, draw }] of both.entries()) {
      const mesh = meshes[side];
      const { position } = mesh.geometry.attributes;
      mesh.material.color.setHSL(frame / frames, 1, 0.5);
      mesh.position.y = frame / frames;
      position.array[frame] *= 1.5;
      if (frame % 2) position.addUpdateRange(frame, 1);
      position.needsUpdate = true;
      const newcomer = put(mesh, box(), 3 + frame * 2);
      draw();
      raycaster.set(new T.Vector3(3 + frame * 2, mesh.position.y, 5), new T.Vector3(0, 0, -1));
      if (side === 1 && raycaster.intersectObject(scene)[0]?.object === newcomer) hits++;
    }
    await undefined;
  }
  const sentAtOnce = sides.bridge.info.bridge.sent - before.sent;
  unblock();
  const expected = pixelsOf(sides.plain.domElement);
  const differing = countDiffering(
    expected,
    pixelsOf(await createImageBitmap(await sides.bridge.screenshot())),
  );
  return { sentAtOnce, sent: sides.bridge.info.bridge.sent - before.sent, differing, hits };
}

/** The page draws two frames and then falls silent, as it does when stalled. Resolves when the mirror has moved on. */
export async function playWhileStalled() {
  const { scene, draw, renderer } = createView(sides.bridge);
  const mesh = Object.assign(put(scene, box()), { name: 'reporter', frustumCulled: false });
  const mixer = renderer.createMixer(mesh);
  const rise = new T.NumberKeyframeTrack('.position[y]', [0, 1000], [0, 1000]);
  mixer.clipAction(new T.AnimationClip('rise', 1000, [rise])).play();
  const channel = new BroadcastChannel('heights');
  const heights = [];
  await new Promise((resolve) => {
    channel.onmessage = ({ data }) => heights.push(data) === 5 && resolve();
    renderer.setAnimationLoop(() => {
      if (mixer.time === 2) return;
      mixer.update(1);
      draw();
    });
  });
  renderer.setAnimationLoop(null);
  channel.close();
  return { heights, onPage: mesh.position.y };
}

export async function unsupported() {
  const { scene, draw } = createView(sides.bridge);
  const named = (name, object) => Object.assign(put(scene, object), { name });
  named('callback', box()).onBeforeRender = () => {};
  named('batch', new T.BatchedMesh(1, 3));
  const target = new T.WebGLRenderTarget(1, 1);
  put(scene, box('red', T.MeshBasicMaterial, { name: 'screen', map: target.texture }));
  const late = put(scene, box('red', T.MeshBasicMaterial, { name: 'patched' }));
  const closed = await createImageBitmap(new ImageData(1, 1));
  closed.close();
  late.material.map = Object.assign(new T.CanvasTexture(closed), { name: 'closed' });
  for (let frame = 0; frame < 3; frame++) {
    if (frame === 1) late.material.onBeforeCompile = () => {};
    draw();
    await sides.bridge.finished();
  }
  return sides.errors;
}

export async function brokenHook() {
  const { scene, draw } = createView(sides.bridge);
  put(scene, box()).name = 'broken';
  draw();
  const pixels = pixelsOf(await createImageBitmap(await sides.bridge.screenshot()));
  return { errors: sides.errors.splice(0), colours: new Set(pixels).size };
}

export async function misuse() {
  const { bridge } = sides;
  const { scene, camera } = createView(bridge);
  const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  const attempts = [
    () => bridge.render(camera, scene),
    () => bridge.setSize(Number.NaN, 1),
    () => bridge.setRenderTarget(null),
    () => createRenderer({ worker }),
    () => bridge.dispose().then(() => bridge.render(scene, camera)),
    () => createRenderer({ worker, canvas: bridge.domElement }),
  ];
  const codes = [];
  for (const attempt of attempts)
    codes.push(
      await Promise.resolve()
        .then(attempt)
        .catch(({ code }) => code),
    );
  return codes;
}

export function showRed() {
  const { scene, draw } = createView(sides.bridge);
  scene.background = new T.Color('red');
  draw();
  return sides.bridge.finished();
}
