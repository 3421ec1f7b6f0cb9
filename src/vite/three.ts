// Gives an application, and its dependencies, a "three" whose WebGLRenderer draws on a render thread. Each import that
// leads to the application's three.js is sent to a module that exports all of that, with ours in that one place.
import { readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isTooOld, versionNotice } from '../three/version.js';

const withSlashes = (path: string): string => path.replaceAll(sep, '/');

const DIST = withSlashes(fileURLToPath(new URL('..', import.meta.url)));
const RENDERER = `${DIST}three/plugin/renderer.js`;
const FACADE = '\0renderpipe/three';

/** Marks our own calls of `resolve`, which come back here if the application has an alias for three.js. */
const OWN_LOOKUP = 'renderpipe';

export interface Resolved {
  id: string;
  external?: unknown;
}

export interface PluginContext {
  resolve(source: string, importer: string | undefined, options: object): Promise<Resolved | null>;
  warn(message: string): void;
}

/** `require` leads to a build of its own, which counts as the same file. */
const fileOf = ({ id }: Resolved): string => id.split('?')[0].replace(/three\.cjs$/, 'three.module.js');

/** Reads the release from the package's manifest, which is one folder above its builds and its source. */
function revisionOf(three: Resolved): number {
  const { version } = JSON.parse(readFileSync(join(dirname(fileOf(three)), '../package.json'), 'utf8'));
  return Number(version.split('.')[1]);
}

/** Why this three.js cannot have a render thread, if it cannot. */
function obstacleOf(three: Resolved): string | undefined {
  if (three.external) return 'three.js is external to this build, so a worker cannot load it.';
  if (/\.webgpu\b[^/]*$/i.test(fileOf(three)))
    return '"three" leads to three/webgpu, whose renderer gets a render thread from createRenderer().';
  const revision = revisionOf(three);
  return isTooOld(revision) ? versionNotice(revision) : undefined;
}

export class ThreeSwap {
  root = process.cwd();
  #isUsable: boolean | undefined;

  /** A package manager may keep three.js out of the application's own reach, as a dependency of a dependency. */
  async #find(context: PluginContext): Promise<Resolved> {
    for (const importer of [join(this.root, 'index.html'), RENDERER]) {
      const found = await context.resolve('three', importer, {
        skipSelf: true,
        custom: { [OWN_LOOKUP]: true },
      });
      if (found !== null && !found.id.includes('optional-peer-dep')) return found;
    }
    throw new Error('renderpipe({ three: true }) needs three.js. Run: npm install three');
  }

  /** Tells the user, once, if this three.js is left as it is, or is newer than the range. */
  #isSwapped(context: PluginContext, three: Resolved): boolean {
    if (this.#isUsable === undefined) {
      const obstacle = obstacleOf(three);
      const notice = obstacle
        ? `${obstacle} For now it draws on the page.`
        : versionNotice(revisionOf(three));
      this.#isUsable = obstacle === undefined;
      if (notice !== undefined) context.warn(notice);
    }
    return this.#isUsable;
  }

  /** In a worker's bundle there is no page, so only our own files are looked after. */
  plugin(isForWorker: boolean) {
    const swap = this;
    return {
      name: 'renderpipe:three',
      enforce: 'pre' as const,
      async buildStart(this: PluginContext) {
        if (!isForWorker) swap.#isSwapped(this, await swap.#find(this));
      },
      async resolveId(
        this: PluginContext,
        source: string,
        importer: string | undefined,
        options: { ssr?: boolean; scan?: boolean; custom?: object },
      ) {
        if (source === RENDERER) return source;
        if (options.custom && OWN_LOOKUP in options.custom) return null;
        if (options.ssr || options.scan || importer === undefined || !/(^|\/)three[^/]*$/.test(source))
          return null;
        // Ours must have the application's copy, wherever this package is installed.
        if (importer === FACADE || importer.startsWith(DIST)) return swap.#find(this);
        if (isForWorker) return null;
        const three = await swap.#find(this);
        // A pre-bundled dependency imports it from the cache's folder, which may be anywhere.
        const resolved =
          (await this.resolve(source, importer, { ...options, skipSelf: true })) ??
          (source === 'three' ? three : null);
        // A dependency that has a copy of its own keeps its plain renderer.
        return resolved !== null && fileOf(resolved) === fileOf(three) && swap.#isSwapped(this, three)
          ? FACADE
          : resolved;
      },
      load: (id: string) =>
        id === FACADE
          ? `export * from 'three';\nexport { WebGLRenderer } from ${JSON.stringify(RENDERER)};\n`
          : undefined,
    };
  }

  /** A pre-bundled dependency would have a copy of three.js built in, where no plugin can reach it. */
  static readonly NOT_PREBUNDLED = ['three', 'renderpipe/three'];
  /** They share a core. One that is pre-bundled all the same, by `optimizeDeps.include`, would have a second. */
  static readonly BUILDS = ['three', 'three/webgpu', 'three/tsl'];
  /** The dev server must serve the worker file, also from a linked package outside the project. */
  static readonly FOLDER = DIST;
}
