// WebIDL's prototypes. Debuggers and profilers wrap the API by listing them, and a class's members are not enumerable.
import { GPUObjectBase } from '../state.js';

/** The base classes of a GPUObjectBase stand for WebIDL's mixins, whose members belong to each interface itself. */
function sourcesOf(prototype: object): object[] {
  return prototype instanceof GPUObjectBase
    ? [prototype, ...sourcesOf(Object.getPrototypeOf(prototype))]
    : [prototype];
}

/** Makes the members of a class enumerable properties of its own prototype, and gives it its name as a tag. */
export function exposeInterface({ name, prototype }: { name: string; prototype: object }): void {
  for (const source of sourcesOf(prototype))
    for (const [key, member] of Object.entries(Object.getOwnPropertyDescriptors(source)))
      if (key !== 'constructor' && (source === prototype || !Object.hasOwn(prototype, key)))
        Object.defineProperty(prototype, key, { ...member, enumerable: true });
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
}
