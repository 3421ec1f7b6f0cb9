// The RHI list that a body gets: the immediate list on the render thread, and in a batch its pipe's own.

import { RenderpipeError } from '../../base/errors.js';
import { locals } from '../../base/locals.js';
import type { RhiHost, Thrown } from '../../rhi/host.js';
import type { RhiList } from '../../rhi/lists.js';
import { createEvent } from '../../tasks/events.js';

declare module '../../base/locals.js' {
  interface Locals {
    /** This thread's RHI, or null when the runtime has no back end. */
    rhi: RhiHost | null;
  }
}

export function requireRhi(owner: string): RhiHost {
  if (locals.rhi !== null) return locals.rhi;
  throw new RenderpipeError(
    'RP_NO_BACKEND',
    `${owner} needs the RHI, but the runtime has no back end. Give one to start() and serve(), such as ` +
      'nullBackend() from "renderpipe/null".',
  );
}

/** Lends an RHI list to the bodies of one consumer. */
export abstract class RhiListSource {
  /** Bodies on the stack that have the list. A command that runs at once shares its caller's. */
  #users = 0;

  protected abstract list(): RhiList;

  borrow(): RhiList {
    const list = this.list();
    this.#users++;
    return list;
  }

  giveBack(list: RhiList, failure: Thrown | undefined): void {
    if (--this.#users === 0) this.endBody(list, failure);
  }

  protected endBody(list: RhiList, failure: Thrown | undefined): void {
    locals.rhi?.endBody(list, failure);
  }
}

class ImmediateSource extends RhiListSource {
  /** A promise awaits a readback in the list, and no frame need ever come to submit it. */
  hasAwaitedReadback = false;

  protected list(): RhiList {
    return (locals.rhi as RhiHost).immediate();
  }

  protected override endBody(list: RhiList, failure: Thrown | undefined): void {
    try {
      super.endBody(list, failure);
    } finally {
      if (this.hasAwaitedReadback) locals.rhi?.signal('gpu', createEvent());
      this.hasAwaitedReadback = false;
    }
  }
}

export const immediateSource = new ImmediateSource();
