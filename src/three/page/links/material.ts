import { kindIn, materialClasses } from '../../classes.js';
import type { Reflected } from '../../protocol.js';
import { isEmpty } from './empty-function.js';
import { Link, type LinkTable } from './link.js';
import { defaultsOf, keysOf } from './material-keys.js';
import { ShaderPatch, UNIFORMS } from './shader-patch.js';
import { SHADER_OPTIONS, watchClocks } from './watch.js';
import { WatchedSnapshot } from './watched-snapshot.js';

const SIGNALS = ['version', 'onBeforeCompile', 'onBeforeRender'];
const NEVER = -1;
const WITHIN = { uniforms: UNIFORMS };

export class MaterialLink extends Link {
  /** Whether it has an onBeforeRender. */
  hasCallback = false;
  /** While the clock at this index of `watchClocks` is `quietAt`, there is nothing to compare, and no callback. */
  watchIndex = 0;
  quietAt = NEVER;
  readonly #snapshot: WatchedSnapshot;
  readonly #patch = new ShaderPatch(this);
  readonly #isShaderMaterial: boolean;
  #version: number | undefined;
  #onBeforeCompile: unknown;

  constructor(links: LinkTable, material: Reflected) {
    const known = kindIn(materialClasses, material);
    const kind = known ?? ('vertexShader' in material ? 'ShaderMaterial' : 'MeshBasicMaterial');
    super(links, material, { kind, hooks: links.traits.materialHooks });
    // What a hook returns may have other defaults.
    const defaults = this.hasHook ? undefined : defaultsOf(kind);
    this.#snapshot = new WatchedSnapshot(this, { keys: [], defaults, within: WITHIN }, SIGNALS);
    this.#isShaderMaterial = material.isShaderMaterial === true;
    this.releaseOnDispose();
    if (material.isNodeMaterial || (known === undefined && kind !== 'ShaderMaterial'))
      this.warn('its shader');
  }

  scan(): void {
    if (watchClocks.clocks[this.watchIndex] === this.quietAt) return;
    const material = this.object;
    const snapshot = this.#snapshot;
    if (snapshot.mayBeSignalled) this.#readSignals();
    snapshot.sendChanges();
    this.#patch.sendChanges();
    if (this.#isShaderMaterial && material.uniformsNeedUpdate === true) {
      material.uniformsNeedUpdate = false;
      this.set('uniformsNeedUpdate', true);
    }
    const watch = this.#patch.isInUse || this.hasCallback ? undefined : snapshot.soleWatch;
    this.watchIndex = watch?.index ?? 0;
    this.quietAt = watch?.clock ?? NEVER;
  }

  #readSignals(): void {
    const material = this.object;
    this.hasCallback = !this.hasHook && !isEmpty(material.onBeforeRender);
    const { version, onBeforeCompile } = material;
    if (version === this.#version && onBeforeCompile === this.#onBeforeCompile) return;
    this.#version = version;
    this.#onBeforeCompile = onBeforeCompile;
    this.links.hasNewShaders = true;
    // The application may have edited them through a reference that it kept.
    for (const key of SHADER_OPTIONS) this.#snapshot.watch?.note(key);
    if (!this.hasHook && this.links.traits.isWebGl) this.#patch.renew();
    // After the callback, which may add some.
    this.#snapshot.setKeys(keysOf(material, this.hasHook));
  }

  override release(): void {
    // So that the rows which have it are visited.
    this.#snapshot.watch?.note('dispose');
    super.release();
  }
}
