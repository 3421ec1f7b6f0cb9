// renderpipe/vite. It imports nothing from Vite, so that it fits whichever version the application has.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { KnownKeys } from '../core.js';
import { sourceMapPlugin } from './source-maps.js';
import { ThreeSwap } from './three.js';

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
   * The `Cross-Origin-Embedder-Policy` that the dev and preview servers send. With `false` they send no headers, as on
   * a host that cannot set them. Default: `require-corp`, or `false` with `three`.
   */
  isolation?: 'require-corp' | 'credentialless' | false;
  /** Gives each `new WebGLRenderer()` of the application and its dependencies a render thread. Default `false`. */
  three?: boolean;
}

const pluginKeys = new KnownKeys<VitePluginOptions>({
  isolation: ['require-corp', 'credentialless', false],
  three: 'flag',
});

/**
 * Sets up Vite for renderpipe: the headers of cross-origin isolation, and workers that are ES modules. With
 * `three: true` it gives a three.js application a render thread.
 *
 * @example
 * // vite.config.js
 * import renderpipe from 'renderpipe/vite';
 *
 * export default { plugins: [renderpipe()] };
 */
export default function renderpipe(options: VitePluginOptions = {}) {
  pluginKeys.check(options, 'the Vite plugin');
  // That render thread needs no isolation, which would block the application's images from other origins.
  const { three = false, isolation = !three && 'require-corp' } = options;
  const swap = three ? new ThreeSwap() : undefined;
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
  const onPage = swap?.plugin(false);
  return {
    ...onPage,
    name: 'renderpipe',
    load: (id: string) => onPage?.load(id) ?? sourceMapPlugin.load(id),
    config: () => ({
      // The default format allows neither top-level await nor a back end that loads on demand.
      worker: {
        format: 'es' as const,
        plugins: () => [sourceMapPlugin, ...(swap ? [swap.plugin(true)] : [])],
      },
      optimizeDeps: {
        exclude: swap ? ThreeSwap.NOT_PREBUNDLED : [],
        rolldownOptions: { plugins: [sourceMapPlugin] },
      },
    }),
    configEnvironment(_name: string, { optimizeDeps }: { optimizeDeps?: { include?: string[] } }) {
      if (swap === undefined || optimizeDeps?.include === undefined) return;
      optimizeDeps.include = optimizeDeps.include.filter((name) => !ThreeSwap.BUILDS.includes(name));
    },
    configResolved({ root, server }: { root: string; server: { fs: { allow: string[] } } }) {
      if (swap === undefined) return;
      swap.root = root;
      server.fs.allow.push(ThreeSwap.FOLDER);
    },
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
