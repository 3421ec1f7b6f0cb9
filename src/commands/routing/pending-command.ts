import { context } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import { free } from '../../memory/heap.js';
import type { Address } from '../../memory/views.js';
import { readCopy } from '../../schema/codec.js';
import type { CommandDefinition } from '../define/command.js';
import { charge, LIST_BUDGET, pin, refund, requireFits } from '../queue/budget.js';
import { encodeAlone, measureCommand } from '../queue/encode.js';
import { argsOf, Extra, extraOf, releaseExtras } from '../queue/format.js';
import { objectsCannotGo } from '../queue/transfers.js';

/** A command that a transaction or an interceptor keeps, encoded in a block. It counts toward the limit on lists. */
export class PendingCommand {
  readonly command: CommandDefinition;
  readonly slot: number;
  readonly #bytes: number;
  readonly #serial = context.runtimeSerial;
  #block: Address;

  constructor(command: CommandDefinition, slot: number, args: never, request: number) {
    if (command.codec.type.hasObjects)
      throw objectsCannotGo(command.owner, 'to an interceptor that takes it');
    this.command = command;
    this.slot = slot;
    this.#bytes = measureCommand(command, args) * 4;
    requireFits(LIST_BUDGET, this.#bytes, command.owner);
    charge(LIST_BUDGET, this.#bytes, 'strict', command.owner);
    try {
      this.#block = encodeAlone(command, slot, args, request);
    } catch (error) {
      refund(LIST_BUDGET, this.#bytes);
      throw error;
    }
    pin(this.#bytes);
  }

  readArguments(): unknown {
    return readCopy(this.command.codec.type, argsOf(this.#block));
  }

  /** Hands the block over to the caller. */
  release(): Address {
    const block = this.#block;
    if (block === 0 || this.#serial !== context.runtimeSerial) {
      throw new RenderpipeError(
        'RP_STALE_HANDLE',
        `the taken ${this.command.owner} was already enqueued or dropped, or its runtime has closed.`,
      );
    }
    this.#block = 0;
    pin(-this.#bytes);
    refund(LIST_BUDGET, this.#bytes);
    return block;
  }

  drop(): void {
    const block = this.release();
    const request = extraOf(block, Extra.request);
    if (request !== 0) locals.results.abort(request);
    releaseExtras(block);
    free(block);
  }
}
