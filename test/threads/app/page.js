import { enqueue, start } from 'renderpipe';
import { createScene } from 'renderpipe/scene';
import { createRenderer } from 'renderpipe/three';
import { mountCanvas, webgpu } from 'renderpipe/webgpu';
import { messageOf } from './message-of.js';
import { own } from './own.js';

const worker = () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });

window.messages = (async () => {
  const three = await messageOf(() => createRenderer({ worker }));
  const runtime = await start({ backend: webgpu(), worker, settings: { threads: 'none', workers: 1 } });
  const canvas = await messageOf(() => mountCanvas(document.body));
  const scene = await messageOf(() => createScene({ width: 8, height: 8 }));
  const user = await messageOf(() => enqueue(own, {}));
  await runtime.close();
  return { three, canvas, scene, user };
})();
