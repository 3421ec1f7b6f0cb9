// Which properties of a material are mirrored: those that any built-in material has. The renderer reads no others, and
// reads these from a material of any class, so a ShaderMaterial's `map` counts and a library's `__r3f` does not.
import { materialClasses } from '../../classes.js';
import type { Reflected } from '../../protocol.js';

const NEVER = new Set(['uuid', 'userData', 'uniformsNeedUpdate', '_listeners']);
/** Read only from a material whose `type` has no shader in three.js. */
const OF_OWN_SHADER = new Set(['uniforms', 'vertexShader', 'fragmentShader']);

interface BuiltIn {
  /** A new material's values, for each class. Only primitives, since they are compared by identity. */
  defaults: Record<string, Reflected>;
  keys: string[];
  /** The getters, such as `alphaTest`, that stand for one of the keys. */
  getters: string[];
  prototypes: Set<object>;
}

let builtIn: BuiltIn | undefined;

function describeBuiltIn(): BuiltIn {
  const defaults: BuiltIn['defaults'] = {};
  const keys = new Set<string>();
  const prototypes = new Set<object>();
  for (const [kind, Class] of Object.entries(materialClasses)) {
    const entries = Object.entries(new Class());
    defaults[kind] = Object.fromEntries(entries.filter(([, value]) => !(value instanceof Object)));
    for (const [key] of entries) if (!NEVER.has(key)) keys.add(key);
    for (let at = Class.prototype; at !== null; at = Object.getPrototypeOf(at)) prototypes.add(at);
  }
  const getters = [...keys].filter((key) => key.startsWith('_')).map((key) => key.slice(1));
  return { defaults, keys: [...new Set([...keys, ...getters])], getters, prototypes };
}

export function defaultsOf(kind: string): Reflected {
  builtIn ??= describeBuiltIn();
  return builtIn.defaults[kind];
}

/** Whether the property is an accessor of three.js's own, which the counterpart has too. */
function isBuiltInGetter(material: object, key: string, prototypes: Set<object>): boolean {
  let holder: object | null = material;
  while (holder !== null && !Object.hasOwn(holder, key)) holder = Object.getPrototypeOf(holder);
  return (
    holder !== null &&
    prototypes.has(holder) &&
    Object.getOwnPropertyDescriptor(holder, key)?.get !== undefined
  );
}

/** A hook reads `userData`, and whatever else the application has put on the material. */
export function keysOf(material: Reflected, hasHook: boolean): string[] {
  builtIn ??= describeBuiltIn();
  const { keys, getters, prototypes } = builtIn;
  const hasOwnShader = material.isShaderMaterial || !Object.hasOwn(materialClasses, material.type);
  const found = keys.filter((key) => {
    if (!(key in material) || (OF_OWN_SHADER.has(key) && !hasOwnShader)) return false;
    // A node material is drawn as the classic one of its kind, or as what its hook returns.
    if ((material.isNodeMaterial || hasHook) && /^(type$|is[A-Z])/.test(key)) return false;
    if (key.startsWith('_')) return isBuiltInGetter(material, key.slice(1), prototypes);
    const isDerived = getters.includes(key) || key === 'reflectivity';
    return !isDerived || !isBuiltInGetter(material, key, prototypes);
  });
  if (!hasHook) return found;
  const added = Object.keys(material).filter((key) => !keys.includes(key) && !/^(_|is[A-Z]|uuid$)/.test(key));
  return [...found, ...added.filter((key) => !NEVER.has(key)), 'userData'];
}
