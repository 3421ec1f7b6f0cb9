import { load } from 'koffi';
import { type Address, i32 } from '../../../memory/views.js';
import { type CommandSink, nativeOf, replayOne } from '../../../rhi/driver/index.js';
import { NULL, Page, type Pointer } from '../api/scratch.js';

/** What translate.c calls, in the order of its `Functions`. Every device has them all. */
export const acceleratedFunctions = [
  'vkCmdBindPipeline',
  'vkCmdBindDescriptorSets',
  'vkCmdBindVertexBuffers',
  'vkCmdBindIndexBuffer',
  'vkCmdSetViewport',
  'vkCmdSetScissor',
  'vkCmdSetBlendConstants',
  'vkCmdSetStencilReference',
  'vkCmdDraw',
  'vkCmdDrawIndexed',
  'vkCmdDrawIndirect',
  'vkCmdDrawIndexedIndirect',
  'vkCmdDispatch',
  'vkCmdDispatchIndirect',
  'vkCmdUpdateBuffer',
] as const;

/** An upload of at most this size goes into the command buffer itself, and needs no staging memory. */
export const MAX_INLINE_BYTES = 1024;

/** A `Translator` is the functions and four more members, each of 64 bits. */
export const TRANSLATOR_BYTES = (acceleratedFunctions.length + 4) * 8;

type Translate = (translator: Pointer, commands: Pointer, words: Int32Array, at: Address) => Address;

export function loadTranslate(file: string): Translate {
  return load(file).func('translate', 'uint32_t', ['void *', 'void *', 'void *', 'uint32_t']);
}

/** One thread's use of the compiled translate.c, which translates a whole stream of draws in one native call. */
export class Accelerator {
  private readonly translator = new Page(TRANSLATOR_BYTES);
  private readonly native: Translate;

  constructor(file: string, find: (name: string) => Pointer | null) {
    this.native = loadTranslate(file);
    new BigUint64Array(this.translator.bytes.buffer).set([
      ...acceleratedFunctions.map((name) => find(name) ?? NULL),
      BigInt(nativeOf(0)),
      BigInt(nativeOf(1) - nativeOf(0)),
    ]);
  }

  /** Draws, dispatches, their state and small uploads go straight to Vulkan, and the rest to `others`, in order. */
  translate(stream: Address, commands: Pointer, others: CommandSink): void {
    for (let at = stream; ; at = replayOne(at, others)) {
      at = this.native(this.translator.base, commands, i32, at);
      if (at === 0) return;
    }
  }
}
