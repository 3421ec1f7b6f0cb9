// The small schemas from which glTF's own and its extensions' are built.
import * as v from 'valibot';

export const number = v.pipe(v.number(), v.finite());
/** An index, a count or a size. */
export const whole = v.pipe(v.number(), v.integer(), v.minValue(0));
export const name = v.fallback(v.string(), '');
export const vector2 = v.strictTuple([number, number]);
export const vector3 = v.strictTuple([number, number, number]);
export const vector4 = v.strictTuple([number, number, number, number]);
/** An index for each attribute's name, such as POSITION. */
export const attributes = v.record(v.string(), whole);

export const numberOr = (initial: number) => v.optional(number, initial);
export const optionalArray = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);
