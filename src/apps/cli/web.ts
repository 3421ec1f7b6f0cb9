// `renderpipe view --web`. Everything that can be served is read into a table at the start, and a request only picks a
// row of it, so no URL ever becomes a path.
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, extname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { RenderpipeError } from '../../index.js';
import { loadEnvironment, loadModelWithFiles, type Model, readModelInfo } from '../../scene/index.js';
import { resolvePicture } from '../../studio/options.js';
import { planScene } from '../setup/scene-plan.js';
import { MANIFEST_PATH, type Manifest, type ServedFile, type ServedModel } from '../viewer/manifest.js';
import type { ViewFlags } from './flags.js';
import { settingsFrom } from './launch.js';
import { loadOptionsOf } from './models.js';

const ADDRESS = '127.0.0.1';
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.json': 'application/json',
  '.wasm': 'application/wasm',
  '.svg': 'image/svg+xml',
};
const HEADERS = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
  'Cross-Origin-Resource-Policy': 'same-origin',
  // The codecs of commands and the model decoders compile code of their own.
  'Content-Security-Policy': "default-src 'self'; script-src 'self' 'unsafe-eval'; frame-ancestors 'none'",
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-store',
};

/** By URL path, without its leading slash. */
type Site = Map<string, Uint8Array>;

function readViewer(): Site {
  const folder = fileURLToPath(new URL('../viewer/site', import.meta.url));
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return new Map(
    files
      .filter((file) => statSync(join(folder, file)).isFile())
      .map((file) => [file.replaceAll(sep, '/'), readFileSync(join(folder, file))]),
  );
}

/** Adds a file to the site, under a number and not its own name. Returns its URL. */
function publish(site: Site, contents: Uint8Array): string {
  const url = `files/${site.size}`;
  site.set(url, contents);
  return url;
}

const publishFile = (site: Site, path: string, contents: Uint8Array): ServedFile => ({
  name: basename(path),
  path,
  url: publish(site, contents),
});

async function buildSite(paths: readonly string[], flags: ViewFlags): Promise<Site> {
  const site = readViewer();
  const { environment, root, entry } = flags;
  // The page loads and plans again. Doing it here too refuses bad input as `render` does, before anything is served.
  const loaded: Model[] = [];
  const models: ServedModel[] = [];
  for (const path of paths) {
    const { model, bytes, files } = await loadModelWithFiles(path, loadOptionsOf(flags));
    loaded.push(model);
    models.push({
      ...publishFile(site, path, bytes),
      files: [...files].map(([name, contents]) => [name, publish(site, contents)]),
      info: await readModelInfo(path, { root, entry, name: basename(path) }),
    });
  }
  await planScene(loaded, flags);
  if (environment !== undefined) await loadEnvironment(environment);
  const manifest: Manifest = {
    models,
    panorama:
      environment === undefined ? undefined : publishFile(site, environment, readFileSync(environment)),
    root,
    entry,
    flags: { ...resolvePicture(flags), environment: undefined },
    settings: await settingsFrom({ ...flags, backend: 'webgpu' }),
  };
  return site.set(MANIFEST_PATH, Buffer.from(JSON.stringify(manifest)));
}

function answer(site: Site, { method, url = '', headers }: IncomingMessage, response: ServerResponse): void {
  const send = (status: number, type: string, body: Uint8Array | string) =>
    void response.writeHead(status, { ...HEADERS, 'Content-Type': type }).end(body);
  const path = url.replace(/\?.*/s, '').slice(1) || 'index.html';
  const body = site.get(path);
  // Another site could point a name of its own at this address, and then read the models as if they were its own.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(headers.host ?? ''))
    send(403, 'text/plain', `Use ${ADDRESS}.\n`);
  else if (method !== 'GET' && method !== 'HEAD') send(405, 'text/plain', 'Only GET is served.\n');
  else if (body === undefined) send(404, 'text/plain', 'Not found.\n');
  else send(200, TYPES[extname(path)] ?? 'application/octet-stream', body);
}

/** Serves until the process is interrupted. */
export async function viewOnWeb(paths: string[], flags: ViewFlags): Promise<void> {
  const site = await buildSite(paths, flags);
  const server = createServer((request, response) => answer(site, request, response));
  await once(server.listen(flags.port ?? 0, ADDRESS), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === 'EADDRINUSE' ? 'is in use' : `cannot be used (${cause.code})`;
    throw new RenderpipeError('RP_BAD_FLAG', `--port ${flags.port} ${why}. Choose another, or leave it out.`);
  });
  const { port } = server.address() as AddressInfo;
  console.log(
    `The viewer is at http://${ADDRESS}:${port}/\nOpen it in a browser with WebGPU. Press Ctrl+C to stop.`,
  );
}
