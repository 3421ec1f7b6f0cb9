import { kindIn, materialClasses } from '../../classes.js';
import type { Reflected } from '../../protocol.js';
import { isEmpty } from './empty-function.js';
import { Link, type LinkTable } from './link.js';
import { defaultsOf, keysOf } from './material-keys.js';
import { ShaderPatch, UNIFORMS } from './shader-patch.js';
import type { Watch } from './watch.js';
import { WatchedSnapshot } from './watched-snapshot.js';

const SIGNALS = ['version', 'onBeforeCompile', 'onBeforeRender'];
const WITHIN = { uniforms: UNIFORMS };

export class MaterialLink extends Link {
  /** Whether it has an onBeforeRender. */
  hasCallback = false;
  /** While this watch's clock is `quietAt`, there is nothing to compare. */
  #soleWatch: Watch | undefined;
  #quietAt = 0;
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

  /** Whether a visit would find nothing, and no callback. */
  get isQuiet(): boolean {
    return this.#soleWatch !== undefined && this.#soleWatch.clock === this.#quietAt;
  }

  scan(): void {
    if (this.isQuiet) return;
    const material = this.object;
    const snapshot = this.#snapshot;
    if (snapshot.mayBeSet) this.#readSignals();
    snapshot.sendChanges();
    this.#patch.sendChanges();
    if (this.#isShaderMaterial && material.uniformsNeedUpdate === true) {
      material.uniformsNeedUpdate = false;
      this.set('uniformsNeedUpdate', true);
    }
    this.#soleWatch = this.#patch.isInUse || this.hasCallback ? undefined : snapshot.soleWatch;
    this.#quietAt = this.#soleWatch?.clock ?? 0;
  }

  #readSignals(): void {
    const material = this.object;
    this.hasCallback = !this.hasHook && !isEmpty(material.onBeforeRender);
    const { version, onBeforeCompile } = material;
    if (version === this.#version && onBeforeCompile === this.#onBeforeCompile) return;
    this.#version = version;
    this.#onBeforeCompile = onBeforeCompile;
    this.links.hasNewShaders = true;
    if (!this.hasHook && this.links.traits.isWebGl) this.#patch.renew();
    // After the callback, which may add some.
    this.#snapshot.setKeys(keysOf(material, this.hasHook));
  }

  override release(): void {
    this.#soleWatch = undefined;
    super.release();
  }
}
