import { assertThread, setting, start } from 'renderpipe';
import { loadModel } from 'renderpipe/scene';
import { serveRenderer } from 'renderpipe/three';
import { mountCanvas } from 'renderpipe/webgpu';
import { openWindow } from 'renderpipe/window';
import { expect, test } from 'vitest';
import { useOneThread } from '../support/misspell.js';

useOneThread();

test.each([
  ['start', 'settings', () => start({ setings: {} })],
  ['loadModel', 'folder', () => loadModel(new Uint8Array(0), { folders: '.' })],
  ['openWindow', 'height', () => openWindow({ heigth: 1 })],
  ['mountCanvas', 'maxPixelRatio', () => mountCanvas({}, { maxPixelRation: 1 })],
  ['serveRenderer', 'materials', () => serveRenderer({ create() {}, material: {} })],
  ['assertThread', 'render', () => assertThread('Render')],
  ['setting', 'frameLag', () => setting('framelag')],
])('%s refuses a misspelling of %s', async (_, meant, call) => {
  await expect(async () => call()).rejects.toThrow(`Did you mean "${meant}"?`);
});
