import { Command } from 'commander';
import { expect, test } from 'vitest';
import {
  addOptions,
  cameraOptions,
  catalogueOptions,
  inputOptions,
  lightOptions,
  renderOptions,
  runtimeOptions,
  sceneOptions,
} from '../../../dist/apps/cli/flags.js';

function read(...args) {
  const command = new Command().exitOverride().configureOutput({ outputError: () => {} });
  addOptions(command, renderOptions(), catalogueOptions(), inputOptions(), sceneOptions());
  addOptions(command, cameraOptions(), lightOptions(), runtimeOptions());
  return command.parse(args, { from: 'user' }).opts();
}

const keyOf = (flag) => flag.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

test.each([
  ['size', ['512', '512X512', ' 512 x 512 ', '512×512', '512px', '512*512'], { width: 512, height: 512 }],
  ['background', ['white', 'WHITE', '#FFF', 'fff', '#ffffff', 'rgb(255, 255, 255)'], [1, 1, 1]],
  ['background', ['Transparent', '#0000'], 'transparent'],
  ['orbit', ['-30,15', '-30, +15', '−30°,15°', '-30 15', '[-30, 15]', '-30deg'], [-30, 15]],
  ['orbit', ['Three-Quarter', 'three quarter'], 'three-quarter'],
  ['margin', ['0.35', '35%', '35 %', '.35'], 0.35],
  ['timeout', ['90', '90s', '90000ms', '1.5M', '1.5 min'], 90_000],
  ['time', ['1.5', '1.5s', '1500ms'], 1.5],
  ['up', ['Z', '+z'], 'z'],
  ['up', ['-Y'], '-y'],
  ['format', ['JPG', '.jpeg'], 'jpeg'],
  ['supersample', ['2', '2X'], 2],
  ['quality', ['80', '80%'], 80],
  ['view', ['Base-Color', 'baseColor', 'base_color'], 'base-color'],
  ['tone-mapping', ['AgX'], 'agx'],
  ['backend', ['WebGPU'], 'webgpu'],
  ['limit', ['triangles=5e6', 'Triangles = 5M'], { triangles: 5e6 }],
  ['limit', ['texture-size=8k,fileBytes=100MB'], { textureSize: 8192, fileBytes: 1e8 }],
  [
    'angles',
    ['Front,-90', 'front, -90°, FRONT,'],
    [
      { name: 'front', orbit: 'front' },
      { name: '270', orbit: [-90, 15] },
    ],
  ],
])('--%s reads each of %j as %j', (flag, texts, value) => {
  expect(texts.map((text) => read(`--${flag}`, text)[keyOf(flag)])).toEqual(texts.map(() => value));
});

test.each([
  ['size', ['0', '512x', '1,024', '1.5', '20000'], /512 for a square/],
  ['background', ['whiteish', '#fff8', '#12345'], /opaque colour/],
  ['orbit', ['35,91', '35,', '1,2,3', 'behind', ''], /azimuth and an elevation/],
  ['angles', ['front,,side', 'front side', '30 15', 'constructor', ''], /commas between/],
  ['margin', ['10', '50%', '-0.1'], /0\.1 or 10%/],
  ['timeout', ['0', '-1', '5 years', '1constructor'], /30s, 500ms/],
  ['pipe-mode', ['-1'], /0, 1, or 2/],
  ['limit', ['triangles', 'faces=5'], /NAME=VALUE.*textureSize/],
  ['limit', ['triangles=0', 'textureSize=1e6', 'pixels='], /Use a number/],
])('--%s refuses each of %j', (flag, texts, advice) => {
  for (const text of texts) expect(() => read(`--${flag}`, text), text).toThrow(advice);
});
