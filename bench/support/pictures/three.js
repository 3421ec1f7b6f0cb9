// The three.js peer, as a program: `three.js BUNDLE FOLDER MODEL...` draws each model into the folder, in one browser.
// BUNDLE is three-page.js with its imports, bundled beforehand.
import { once } from 'node:events';
import { createReadStream, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, parse } from 'node:path';
import { launchBrowser } from '../../../test/browser/launch.js';

const [bundle, folder, ...models] = process.argv.slice(2);

const server = createServer(({ url }, response) => {
  const file = url === '/page.js' ? bundle : models[url.slice(1)];
  if (file) createReadStream(file).pipe(response);
  else response.setHeader('Content-Type', 'text/html').end('<!doctype html><script src="/page.js"></script>');
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const browser = await launchBrowser();
const page = await browser.newPage();
await page.goto(`http://127.0.0.1:${server.address().port}/`);
for (const [index, model] of models.entries()) {
  const picture = await page.evaluate((url) => window.draw(url), `/${index}`);
  writeFileSync(join(folder, `${parse(model).name}.png`), picture, 'base64');
}
await browser.close();
server.close();
