import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../../gltf/fixtures.js';
import { cli, glittering, square } from './command.js';

const FILES = {
  'a.glb': square().glb(),
  'cut.glb': square().glb().subarray(0, 200),
  'glitter.glb': square()
    .edit((json) => Object.assign(json, { extensionsRequired: ['ACME_glitter'] }))
    .glb(),
  'warns.glb': glittering().glb(),
  'old.png': 'an earlier picture',
  'folder.png/file': '',
};

test.each([
  ['--bogus', 2, /^RP_BAD_FLAG: unknown option '--bogus'/],
  ['--size 0x10', 2, /^RP_BAD_FLAG: .*--size.*'0x10'.*1280x720/],
  ['--samples 2', 2, /--samples.*Use 1 or 4/],
  ['--frames 1.5', 2, /--frames.*whole number/],
  ['--time=', 2, /--time.*Use a number/],
  ['--eye 1,2', 2, /--eye.*three numbers/],
  ['--background reddish', 2, /--background.*#336699/],
  ['--workers', 2, /--workers.*missing/],
  ['--backend metal', 2, /--backend.*webgpu/],
  ['--set nope=1', 2, /--set.*no setting "nope"/],
  ['--set frameLag=9', 2, /--set.*"frameLag" cannot be 9/],
  ['--eye 1,2,3 --target 1,2,3', 2, /--eye and --target/],
  ['a.glb --animation Fly', 2, /^RP_UNKNOWN_ANIMATION: .*"Fly".*"a.glb" has 0 "Slide", 1 "Rise"/],
  ['a.glb --animation 2', 2, /^RP_UNKNOWN_ANIMATION: /],
  ['a.glb --variant Red', 2, /^RP_UNKNOWN_VARIANT: --variant "Red".*"a.glb" has none/],
  ['--exposure 0', 2, /^RP_BAD_FLAG: .*--exposure.*'0'/],
  ['a.glb --environment old.png', 1, /^RP_BAD_IMAGE: "old.png": .*\.hdr/],
  ['a.glb --camera 0', 2, /--camera "0".*"a.glb" has none/],
  ['a.glb -o a.bmp', 2, /--output "a.bmp".*\.png/],
  ['a.glb -o a.jpg --background transparent', 2, /"a.jpg" cannot hold a transparent/],
  ['a.glb -o a.webp --frames 2 --fps 100', 2, /WebP needs 4 frames to move at 100 fps/],
  ['a.glb --turntable 4', 2, /"old.png" can hold only one frame/],
  ['folder.png', 2, /"folder.png" is a folder.*--each/],
  ['a.glb -o - --json', 2, /both need standard output/],
  ['warns.glb --strict', 1, /^RP_STRICT: .*"warns.glb".*ACME_glitter/],
  ['a.glb --limit triangles=1', 1, /^RP_MODEL_TOO_LARGE: "a.glb": .*triangles/],
  ['a.glb --root absent', 2, /^RP_BAD_FLAG: .*--root.*'absent'.*does not exist/],
  ['--root a.glb', 2, /^RP_BAD_FLAG: .*--root.*'a.glb'.*not a folder/],
  ['a.glb absent.glb', 1, /^RP_FILE_UNREADABLE: "absent.glb": .*does not exist/],
  ['cut.glb', 1, /^RP_BAD_MODEL: "cut.glb": .*cut off/],
  ['glitter.glb', 1, /^RP_UNSUPPORTED_MODEL: "glitter.glb": .*"ACME_glitter"/],
  ['a.glb --device nonesuch', 1, /^RP_NO_DEVICE: .*"nonesuch"/],
  ['a.glb --copies 50000 --backend null --set heap.bytes=4000000', 1, /^RP_HEAP_FULL: /],
  ['a.glb a.glb --copies 200000', 2, /--copies.*250000/],
  // Ten million frames would outlast the test, so these also show that nothing is drawn first.
  ['--frames 10000000 -o no/a.png', 1, /^RP_FILE_UNWRITABLE: --output "no\/a.png".*folder does not exist/],
  ['--frames 10000000 -o folder.png', 1, /^RP_FILE_UNWRITABLE: .*it is a folder/],
  ['--frames 10000000 --trace a.glb/t.json', 1, /^RP_FILE_UNWRITABLE: --trace "a.glb\/t.json"/],
  ['--frames 10000000 a.glb --trace a.glb', 1, /--trace "a.glb".*also uses it/],
])('render %s gives one message and changes no file', async (line, status, message) => {
  const folder = folderWith(FILES);
  const before = readdirSync(folder);
  const outcome = await cli(folder, `render -o old.png ${line}`);
  expect(outcome).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
  expect(outcome.stderr.trimEnd().split('\n')).toHaveLength(1);
  expect(readdirSync(folder)).toEqual(before);
  expect(readFileSync(join(folder, 'old.png'), 'utf8')).toBe(FILES['old.png']);
});

test('an unknown command is refused with a suggestion, and help is no error', async () => {
  const folder = folderWith();
  expect(await cli(folder, 'rendr')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean render'),
  });
  expect(await cli(folder, 'render --help')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('--pipe-mode'),
  });
});
