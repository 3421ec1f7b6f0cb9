// Answers a model, or a zip of one, with its picture: curl --data-binary @chair.glb -o chair.webp 127.0.0.1:8080
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createStudio } from 'renderpipe/studio';

const limits = { fileBytes: 100e6, triangles: 5e6, textureSize: 8192, texturePixels: 400e6 };
const studio = await createStudio({ limits, timeout: 30_000 });

const server = createServer(async (request, response) => {
  const refuse = (status, text) =>
    response.writeHead(status, { 'Content-Type': 'text/plain' }).end(`${text}\n`);
  const length = Number(request.headers['content-length']);
  if (!(length <= limits.fileBytes)) return refuse(length ? 413 : 411, 'Send up to 100 MB, with its length.');
  const hungUp = new AbortController();
  response.on('close', () => hungUp.abort());
  try {
    const options = { size: 512, format: 'webp', signal: hungUp.signal };
    const { data, type } = await studio.render(await buffer(request), options);
    response.writeHead(200, { 'Content-Type': type }).end(data);
  } catch (error) {
    refuse(/MODEL|FILE|TIMEOUT/.test(error.code) ? 422 : 500, error.message);
  }
});
server.listen(process.env.PORT ?? 8080, '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
