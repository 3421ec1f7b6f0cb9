// The bindings that an entry point uses, as WebGPU's default pipeline layout describes them.
import { quote } from '../../base/errors.js';
import type { BindGroupLayoutEntry } from '../pipeline-descriptors.js';
import type { Declaration } from './declarations.js';
import { attributeOf } from './evaluate.js';
import { unlessFaulty, WgslFault } from './fault.js';
import { type ModuleScope, onceEach, wordOf } from './module-scope.js';
import { sampledBy } from './sampling.js';
import { extentOf } from './sizes.js';

export type BindingLayout = Omit<BindGroupLayoutEntry, 'binding' | 'visibility'>;

export interface UsedBinding {
  readonly name: string;
  readonly group: number;
  readonly binding: number;
  readonly layout: BindingLayout;
}

const TEXTURE = /^texture_(storage_|depth_)?(multisampled_)?([123]d|2d_array|cube|cube_array)$/;
const ACCESSES = new Map([
  ['read', 'read-only'],
  ['write', 'write-only'],
  ['read_write', 'read-write'],
]);

/** Formats and dimensions keep their names from WGSL, and are checked like those of any other layout. */
function layoutOf(scope: ModuleScope, variable: Declaration, isSampled: boolean): BindingLayout {
  const {
    template: [space, access],
    type,
  } = scope.definitionOf(variable);
  if (space !== undefined) {
    // With 0, which stands for any size, a valid shader is never refused for an expression that we cannot read.
    const minBindingSize = unlessFaulty(() => extentOf(scope, type).size) ?? 0;
    const storage = access === 'read_write' ? 'storage' : 'read-only-storage';
    return { buffer: { type: space === 'uniform' ? 'uniform' : storage, minBindingSize } };
  }
  const { token, template } = scope.resolve(type);
  if (token.text === 'sampler') return { sampler: { type: 'filtering' } };
  if (token.text === 'sampler_comparison') return { sampler: { type: 'comparison' } };
  const shape = TEXTURE.exec(token.text);
  if (!shape)
    throw new WgslFault(`${quote(variable.name)} is a ${quote(token.text)}, which no layout provides`);
  const [, kind, multisampled, dimension] = shape;
  const viewDimension = dimension.replace('_', '-');
  if (kind === 'storage_') {
    const [format, mode] = template.map(wordOf);
    return { storageTexture: { format, access: ACCESSES.get(mode), viewDimension } } as BindingLayout;
  }
  const texel = kind === 'depth_' ? 'depth' : scope.resolve(template[0]).token.text;
  const float = isSampled ? 'float' : 'unfilterable-float';
  const sampleType = texel === 'depth' ? texel : texel === 'u32' ? 'uint' : texel === 'i32' ? 'sint' : float;
  return { texture: { sampleType, viewDimension, multisampled: Boolean(multisampled) } } as BindingLayout;
}

export const bindingsOf = onceEach((scope, entryPoint): readonly UsedBinding[] => {
  const sampled = sampledBy(scope, entryPoint);
  return [...scope.usedBy([entryPoint])]
    .filter(({ attributes }) => attributes.has('binding'))
    .map((variable) => ({
      name: variable.name,
      group: attributeOf(scope, variable, 'group'),
      binding: attributeOf(scope, variable, 'binding'),
      layout: layoutOf(scope, variable, sampled.has(variable)),
    }));
});
