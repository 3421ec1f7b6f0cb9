import { expect, test } from 'vitest';
import { renderCommandOf } from '../../../dist/apps/viewer/render-command.js';

const model = { name: 'model', clips: [] };
const shot = { size: { width: 4, height: 3 }, time: 0, lightRotation: 0 };

test.each([
  ['sh', `'it'\\''s ‘a’ $(b).glb' --size 4x3 --eye -1,2,3`],
  ['PowerShell', `'it''s ‘‘a’’ $(b).glb' --size '4x3' --eye '-1,2,3'`],
])('a name stays one word of text in %s', (shell, words) => {
  const contents = { models: [{ model, source: { path: "it's ‘a’ $(b).glb" } }], flags: { eye: [-1, 2, 3] } };
  expect(renderCommandOf(contents, shot, shell)).toBe(`renderpipe render ${words} -o it-s-a-b-view.png`);
});
