// The sizes of types in buffers, by WGSL's rules of alignment.
import { quote } from '../../base/errors.js';
import { countOf } from './evaluate.js';
import type { Expression } from './expressions.js';
import { WgslFault } from './fault.js';
import { type ModuleScope, onceEach } from './module-scope.js';

interface Extent {
  readonly size: number;
  readonly align: number;
}

const roundUp = (bytes: number, align: number): number => Math.ceil(bytes / align) * align;

const extentOfStruct = onceEach((scope, struct): Extent => {
  let [end, align] = [0, 1];
  for (const { type, attributes } of scope.membersOf(struct)) {
    const natural = extentOf(scope, type);
    const stated = (name: keyof Extent) => {
      const value = attributes.find(({ token }) => token.text === name)?.args?.[0];
      return value ? countOf(scope, value) : natural[name];
    };
    end = roundUp(end, stated('align')) + stated('size');
    align = Math.max(align, stated('align'));
  }
  return { size: roundUp(end, align), align };
});

/** An array with no length counts as one element, which is the least that may be bound. */
export function extentOf(scope: ModuleScope, type: Expression | null): Extent {
  const { token, template } = scope.resolve(type);
  const name = token.text;
  const declared = scope.get(name);
  if (declared?.keyword === 'struct') return extentOfStruct(scope, declared);
  if (name === 'f16') return { size: 2, align: 2 };
  if (['f32', 'i32', 'u32'].includes(name)) return { size: 4, align: 4 };
  if (name === 'atomic') return extentOf(scope, template[0]);
  if (name === 'array') {
    const { size, align } = extentOf(scope, template[0]);
    return { size: roundUp(size, align) * (template[1] ? countOf(scope, template[1]) : 1), align };
  }
  const shape = /^(?:vec|mat([234])x)([234])([iufh]?)$/.exec(name);
  if (!shape) throw new WgslFault(`the size of ${quote(name)} is not known`);
  const [, columns, rows, suffix] = shape;
  const component = suffix ? (suffix === 'h' ? 2 : 4) : extentOf(scope, template[0]).size;
  const align = component * (rows === '2' ? 2 : 4);
  return { size: columns ? Number(columns) * align : Number(rows) * component, align };
}
