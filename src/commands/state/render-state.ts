import { describePlace, isRenderThread } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';

/** Ordinary objects that live on the render thread. */
export interface RenderState<Value> {
  /** The value, made on first use in each runtime. Throws outside a render thread command. */
  get(): Value;
}

declare module '../../base/locals.js' {
  interface Locals {
    /** By the order of their declarations. */
    renderStates: ({ value: unknown } | undefined)[];
  }
}

const declared = { count: 0 };

/**
 * Declares a value that lives on the render thread, for what cannot lie in a table: maps, class instances and so on.
 *
 * @example
 * const meshes = defineRenderState('meshes', () => new Map<number, string>());
 * const nameMesh = defineCommand({
 *   name: 'NameMesh',
 *   args: { id: t.u32, name: t.string },
 *   run: ({ id, name }) => void meshes.get().set(id, name),
 * });
 */
export function defineRenderState<Value>(name: string, create: () => Value): RenderState<Value> {
  const index = declared.count++;
  return {
    get(): Value {
      if (!isRenderThread()) {
        throw new RenderpipeError(
          'RP_WRONG_THREAD',
          `render state ${quote(name)} lives on the render thread, but was used ${describePlace()}. ` +
            'Use it in a command sent with enqueue(), or keep the data in a table.',
        );
      }
      locals.renderStates[index] ??= { value: create() };
      return locals.renderStates[index].value as Value;
    },
  };
}
