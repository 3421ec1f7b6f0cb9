import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { Fixture, folderWith } from '../gltf/fixtures.js';

const main = fileURLToPath(new URL('../../examples/thumbnails/main.js', import.meta.url));

function triangleOf(baseColorFactor, size) {
  const fixture = new Fixture([-size, -size, 0, size, -size, 0, 0, size, 0]);
  fixture.primitive.material = fixture.add('materials', {
    pbrMetallicRoughness: { baseColorFactor, metallicFactor: 0 },
  });
  return fixture.glb();
}

test('the thumbnail example draws each model alone and framed', () => {
  const cwd = folderWith({
    'red.glb': triangleOf([1, 0, 0, 1], 1000),
    'green.glb': triangleOf([0, 1, 0, 1], 0.001),
  });
  const run = spawnSync(process.execPath, [main, 'red.glb', 'green.glb'], {
    cwd,
    encoding: 'utf8',
    timeout: 50_000,
  });
  expect(run).toMatchObject({ status: 0, stderr: '' });
  const brightChannels = (name) => {
    const middle = (128 * 256 + 128) * 4;
    const { data } = PNG.sync.read(readFileSync(`${cwd}/${name}.glb.png`));
    return [...data.subarray(middle, middle + 3)].map((value) => value > 128);
  };
  expect([brightChannels('red'), brightChannels('green')]).toEqual([
    [true, false, false],
    [false, true, false],
  ]);
});

test("the guide's component is the one in examples/", () => {
  const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
  expect(read('docs/guides/components.md')).toContain(read('examples/custom-component/trail.js'));
});
