import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { loadImage } from 'renderpipe/scene';
import sharp from 'sharp';
import { expect, onTestFinished, test } from 'vitest';

const pixels = Uint8Array.of(255, 0, 0, 255, 10, 20, 30, 128);
const picture = () => sharp(pixels, { raw: { width: 2, height: 1, channels: 4 } });
const blank = (width, height) => sharp({ create: { width, height, channels: 3, background: 'white' } });

function folder() {
  const path = mkdtempSync(join(tmpdir(), 'renderpipe-image-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  return path;
}

test('an image loads from a path, a file URL or bytes, with its alpha not premultiplied', async () => {
  const [path, png] = [join(folder(), 'two.png'), await picture().png().toBuffer()];
  writeFileSync(path, png);
  for (const source of [path, pathToFileURL(path), png, await picture().webp({ lossless: true }).toBuffer()])
    expect(await loadImage(source)).toEqual({ width: 2, height: 1, pixels });
  const { pixels: opaque } = await loadImage(await blank(1, 1).jpeg().toBuffer());
  expect([...opaque]).toEqual([255, 255, 255, 255]);
});

test('what cannot be loaded is refused with its cause', async () => {
  const png = await blank(64, 64).png().toBuffer();
  for (const [source, message] of [
    [42, /^RP_BAD_ARGUMENT.*loadImage takes a path/],
    [join(folder(), 'none.png'), /^RP_FILE_UNREADABLE.*the image does not exist/],
    [folder(), /^RP_FILE_UNREADABLE.*is a folder/],
    [Buffer.from('<svg/>'), /^RP_BAD_IMAGE.*not a PNG/],
    [png.subarray(0, png.length - 40), /^RP_BAD_IMAGE.*cannot be decoded/],
    [await blank(16_385, 1).png().toBuffer(), /^RP_BAD_IMAGE.*16,385, and the limit is 16,384/],
  ])
    await expect(loadImage(source)).rejects.toThrow(message);
});
