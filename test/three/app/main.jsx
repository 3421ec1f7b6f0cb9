// An application that knows nothing of renderpipe. It shows each scene twice: as it is, and on a plain renderer.
import { Canvas, useThree } from '@react-three/fiber';
import { StrictMode, Suspense, useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { scenes } from './scenes.jsx';

function Ready({ onReady }) {
  const get = useThree((state) => state.get);
  useEffect(() => onReady(get), [get, onReady]);
  return null;
}

function mount(Scene, gl) {
  const holder = document.body.appendChild(document.createElement('div'));
  holder.style.cssText = 'width: 64px; height: 64px';
  const root = createRoot(holder);
  return new Promise((resolve) =>
    root.render(
      <StrictMode>
        <Canvas gl={gl} shadows="percentage" frameloop="never" camera={{ position: [1, 2, 4] }}>
          <Suspense>
            <Scene />
            <Ready onReady={(get) => resolve({ get, root })} />
          </Suspense>
        </Canvas>
      </StrictMode>,
    ),
  );
}

function pixelsOf(image) {
  const context = new OffscreenCanvas(64, 64).getContext('2d', { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  return new Uint32Array(context.getImageData(0, 0, 64, 64).data.buffer);
}

/** Resolves when the libraries' own set-up, which goes on after React's, has been done. */
async function settle({ get }) {
  const texts = [];
  get().scene.traverse((object) => object.sync && texts.push(object));
  const isLaidOut = (text) => text.textRenderInfo !== null;
  while (!texts.every(isLaidOut)) await new Promise(requestAnimationFrame);
}

window.names = Object.keys(scenes);
window.compare = async (name) => {
  const [plain, threaded] = [await mount(scenes[name], { renderThread: false }), await mount(scenes[name])];
  await Promise.all([plain, threaded].map(settle));
  const result = {
    differing: [],
    changes: 0,
    isThreaded: [plain, threaded].map(({ get }) => 'finished' in get().gl),
  };
  let last;
  for (let frame = 1; frame <= 4; frame++) {
    for (const { get } of [plain, threaded]) get().advance(frame / 4);
    const expected = pixelsOf(plain.get().gl.domElement);
    const actual = pixelsOf(await createImageBitmap(threaded.get().gl.domElement));
    result.differing.push(expected.filter((pixel, i) => pixel !== actual[i]).length);
    if (last?.some((pixel, i) => pixel !== expected[i])) result.changes++;
    last = expected;
    window.pictures?.push([expected, actual].map((pixels) => [...pixels]));
  }
  for (const { root } of [plain, threaded]) root.unmount();
  return result;
};
