// Runs a material's onBeforeCompile on the page, and keeps what it did. The counterpart repeats that for each program
// that the real renderer compiles. The application keeps the uniforms that the callback was given, so they stay live.
import { UniformsUtils } from 'three';
import { globals } from '../../classes.js';
import type { Reflected } from '../../protocol.js';
import { isEmpty } from './empty-function.js';
import type { Link } from './link.js';
import { type PropertySet, Snapshot } from './snapshot.js';

export const UNIFORMS: PropertySet = { withinEach: { keys: ['value'] } };

/** The entry of ShaderLib for each type of material. Older releases have the second name. */
const SHADER_IDS: Record<string, string[]> = {
  LineBasicMaterial: ['basic'],
  LineDashedMaterial: ['dashed'],
  MeshBasicMaterial: ['basic'],
  MeshDepthMaterial: ['depth'],
  MeshDistanceMaterial: ['distance', 'distanceRGBA'],
  MeshLambertMaterial: ['lambert'],
  MeshMatcapMaterial: ['matcap'],
  MeshNormalMaterial: ['normal'],
  MeshPhongMaterial: ['phong'],
  MeshPhysicalMaterial: ['physical'],
  MeshStandardMaterial: ['physical'],
  MeshToonMaterial: ['toon'],
  PointsMaterial: ['points'],
  ShadowMaterial: ['shadow'],
  SpriteMaterial: ['sprite'],
};

/**
 * Whether the callback has left a uniform as it was given. The renderer fills those in, so they need not be compared in
 * each frame. It also fills the arrays of lights, whoever has copied them.
 */
function isStock(
  uniform: Reflected | undefined,
  given: Reflected | undefined,
  stock: Reflected | undefined,
): boolean {
  if (uniform === undefined || stock === undefined) return false;
  const [value, original] = [uniform.value, stock.value];
  if (Array.isArray(value)) return value.length === 0 && original?.length === 0;
  const isEqual =
    value === original || (value?.constructor === original?.constructor && value?.equals?.(original));
  return uniform === given && isEqual === true;
}

export class ShaderPatch {
  readonly #link: Link;
  /** What decides whether a plain renderer would call back again. */
  #inputs = '';
  #callback: unknown;
  /** The counterpart's `shaderPatch`, in an object of its own for the snapshot to compare. */
  #holder: { shaderPatch: Reflected | null } = { shaderPatch: null };
  #snapshot: Snapshot | undefined;

  constructor(link: Link) {
    this.#link = link;
  }

  get isInUse(): boolean {
    return this.#snapshot !== undefined;
  }

  /** Called when the material is new, needs an update or has another callback. */
  renew(): void {
    const { object: material, links } = this.#link;
    if (isEmpty(material.onBeforeCompile)) {
      if (this.#snapshot !== undefined) this.#link.set('shaderPatch', null);
      this.#snapshot = this.#callback = undefined;
      return;
    }
    if (material.onBeforeCompile === this.#callback && this.#inputsOf(material) === this.#inputs) return;
    this.#callback = material.onBeforeCompile;
    const shaderID = SHADER_IDS[material.type]?.find((id) => id in globals.ShaderLib);
    const source = shaderID === undefined ? material : globals.ShaderLib[shaderID];
    const given: Reflected = {
      shaderID,
      shaderType: material.type,
      shaderName: material.name,
      vertexShader: source.vertexShader,
      fragmentShader: source.fragmentShader,
      uniforms: shaderID === undefined ? material.uniforms : UniformsUtils.clone(source.uniforms),
      defines: material.defines,
      glslVersion: material.glslVersion,
      isRawShaderMaterial: material.isRawShaderMaterial === true,
      precision: material.precision ?? links.traits.capabilities.precision,
    };
    const shader = { ...given };
    const givenUniforms = { ...given.uniforms };
    const cacheKey = String(material.customProgramCacheKey());
    material.onBeforeCompile(this.#warnOfUnknown(shader), links.host?.renderer);
    this.#inputs = this.#inputsOf(material);

    const { uniforms, ...parameters } = shader;
    for (const key in given) if (parameters[key] === given[key]) delete parameters[key];
    const stock: Reflected = shaderID === undefined ? {} : source.uniforms;
    const ignores = (name: string): boolean => isStock(uniforms[name], givenUniforms[name], stock[name]);
    // A ShaderMaterial's own uniforms are mirrored with the material.
    const ownUniforms = uniforms === material.uniforms && shaderID === undefined ? null : uniforms;
    const keys = Object.keys(ownUniforms ?? {}).filter((name) => !ignores(name));
    this.#holder = { shaderPatch: { cacheKey, parameters, uniforms: ownUniforms } };
    const patch = {
      keys: ['cacheKey', 'parameters', 'uniforms'],
      within: { uniforms: { ...UNIFORMS, keys } },
    };
    this.#snapshot = new Snapshot({ keys: ['shaderPatch'], within: { shaderPatch: patch } });
  }

  #inputsOf(material: Reflected): string {
    const { vertexShader, fragmentShader, defines } = material;
    return [
      material.customProgramCacheKey(),
      vertexShader,
      fragmentShader,
      Object.entries(defines ?? {}),
    ].join('\n');
  }

  /** The other parameters depend on the object and the lights, and so differ between the programs of one material. */
  #warnOfUnknown(shader: Reflected): Reflected {
    const get = (target: Reflected, key: string | symbol): unknown => {
      // A name such as `__modified` is the callback's own mark.
      if (typeof key === 'string' && !(key in target) && !/^(_|toJSON$)/.test(key))
        this.#link.warn(
          `shader.${key}, which its onBeforeCompile reads,`,
          'Test for it with #ifdef in the shader.',
        );
      return Reflect.get(target, key);
    };
    return new Proxy(shader, { get });
  }

  sendChanges(): void {
    this.#snapshot?.sendChanges(this.#link, this.#holder);
  }
}
