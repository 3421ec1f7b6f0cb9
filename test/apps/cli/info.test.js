import { expect, test } from 'vitest';
import { folderWith } from '../../gltf/fixtures.js';
import { zip } from '../../gltf/zips.js';
import { cli, inShell, square } from './command.js';

test('info needs no driver, keeps names as text, and goes on past a bad file', async () => {
  const model = square().edit((json) => {
    json.animations[1].name = 'Rise\x1b[2J\nforged';
    json.asset.generator = 'a\x9b\nb';
  });
  const folder = folderWith({ 'bad.glb': 'x', 'a.glb': model.glb() });
  const { status, stdout, stderr } = await cli(folder, 'info bad.glb a.glb', { VK_ICD_FILENAMES: 'none' });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/^RP_BAD_MODEL: "bad.glb".*\n$/)]);
  expect(stdout).toMatch(/^a.glb\n {2}File +[\d.]+ kB\n {2}Size +2 x 2 x 0 m\n.*\n {2}Triangles +2\n/);
  expect(stdout).toContain('Generator  a\\u009b\\u000ab\n');
  expect(stdout).toContain('1  "Rise\\u001b[2J\\nforged"  2 s\n');
});

test('info --json prints an object for one model, here a zip on standard input, and an array for several', async () => {
  const glb = square().glb();
  const folder = folderWith({ 'a.glb': glb, 'two.zip': zip({ 'a.glb': 'x', 'b.glb': glb }) });
  const one = await inShell(folder, 'info - --entry b.glb --json < two.zip');
  expect(JSON.parse(one.stdout)).toMatchObject({ name: 'standard input', entry: 'b.glb', triangles: 2 });
  const several = await cli(folder, 'info a.glb two.zip --entry b.glb --json');
  expect(JSON.parse(several.stdout).map(({ name }) => name)).toEqual(['a.glb', 'two.zip']);
});
