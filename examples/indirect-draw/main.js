// node examples/indirect-draw/main.js [ring.png]
import { enqueue, start, Worker } from 'renderpipe';
import sharp from 'sharp';
import { backend, drawRing, releaseRenderer, SIZE } from './commands.js';

const output = process.argv[2] ?? 'ring.png';
const runtime = await start({
  backend,
  worker: () => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }),
});
const pixels = await enqueue(drawRing, {});
enqueue(releaseRenderer, {});
await runtime.close();

await sharp(pixels, { raw: { width: SIZE, height: SIZE, channels: 4 } }).toFile(output);
console.log(`Wrote ${output}`);
