// renderpipe/vite. It imports nothing from Vite, so that it fits whichever version the application has.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { KnownKeys } from '../core.js';
import { sourceMapPlugin } from './source-maps.js';

const DRACO_DECODER = 'draco3d/draco_decoder.wasm';

/**
 * Serves Draco's WebAssembly file in development. The glTF loader names it by a package path, which Vite takes for a
 * relative URL once it has pre-bundled the loader.
 */
const serveDracoDecoder: Middleware = ({ url }, response, next) => {
  if (!url?.endsWith(`/gltf/${DRACO_DECODER}`)) return next();
  response.setHeader('Content-Type', 'application/wasm');
  response.end(readFileSync(createRequire(import.meta.url).resolve(DRACO_DECODER)));
};

/** The options of the Vite plugin. */
export interface VitePluginOptions {
  /**
   * The `Cross-Origin-Embedder-Policy` that the dev and preview servers send. Default `require-corp`. With `false`
   * they send no headers, to try the application as it runs on a host that cannot set them.
   */
  isolation?: 'require-corp' | 'credentialless' | false;
}

const pluginKeys = new KnownKeys<VitePluginOptions>({ isolation: ['require-corp', 'credentialless', false] });

/**
 * Sets up Vite for renderpipe: the headers of cross-origin isolation, and workers that are ES modules.
 *
 * @example
 * // vite.config.js
 * import renderpipe from 'renderpipe/vite';
 *
 * export default { plugins: [renderpipe()] };
 */
export default function renderpipe(options: VitePluginOptions = {}) {
  pluginKeys.check(options, 'the Vite plugin');
  const { isolation = 'require-corp' } = options;
  const headers: Record<string, string> =
    isolation === false
      ? {}
      : { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': isolation };
  // Ahead of Vite's own handlers, so that every answer has them.
  const sendHeaders = ({ middlewares }: Server): void =>
    void middlewares.use((_request, response, next) => {
      for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
      next();
    });
  return {
    name: 'renderpipe',
    load: sourceMapPlugin.load,
    config: () => ({
      // The default format allows neither top-level await nor a back end that loads on demand.
      worker: { format: 'es' as const, plugins: () => [sourceMapPlugin] },
      optimizeDeps: { rolldownOptions: { plugins: [sourceMapPlugin] } },
    }),
    configureServer(server: Server) {
      sendHeaders(server);
      server.middlewares.use(serveDracoDecoder);
    },
    configurePreviewServer: sendHeaders,
  };
}

type Middleware = (
  request: { url?: string },
  response: { setHeader(name: string, value: string): unknown; end(body: Uint8Array): unknown },
  next: () => void,
) => void;

interface Server {
  middlewares: { use(middleware: Middleware): unknown };
}
