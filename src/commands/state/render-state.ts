import { describePlace, isRenderThread, onDetach } from '../../base/context.js';
import { quote, RenderpipeError } from '../../base/errors.js';

/** Ordinary objects that live on the render thread. */
export interface RenderState<Value> {
  /** The value, made on first use in each runtime. Throws outside a render thread command. */
  get(): Value;
}

export function defineRenderState<Value>(name: string, create: () => Value): RenderState<Value> {
  let made: { value: Value } | undefined;
  onDetach(() => {
    made = undefined;
  });
  return {
    get(): Value {
      if (!isRenderThread()) {
        throw new RenderpipeError(
          'RP_WRONG_THREAD',
          `render state ${quote(name)} lives on the render thread, but was used ${describePlace()}. ` +
            'Use it in a command sent with enqueue(), or keep the data in a table.',
        );
      }
      made ??= { value: create() };
      return made.value;
    },
  };
}
