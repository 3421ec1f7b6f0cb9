// The RHI list that a body gets: the immediate list on the render thread, and in a batch its pipe's own.
import { onDetach } from '../../base/context.js';
import { RenderpipeError } from '../../base/errors.js';
import type { RhiHost, Thrown } from '../../rhi/host.js';
import type { RhiList } from '../../rhi/lists.js';
import { createEvent } from '../../tasks/graph.js';

/** This thread's RHI, or null when the runtime has no back end. */
export let host: RhiHost | null = null;

export function useHost(given: RhiHost | null): void {
  host = given;
}

export function requireHost(owner: string): RhiHost {
  if (host !== null) return host;
  throw new RenderpipeError(
    'RP_NO_BACKEND',
    `${owner} needs the RHI, but the runtime has no back end. Give one to start() and serve(), such as ` +
      'nullBackend() from "renderpipe/null".',
  );
}

export abstract class ListSource {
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
    host?.endBody(list, failure);
  }
}

class ImmediateSource extends ListSource {
  /** A promise awaits a readback in the list, and no frame need ever come to submit it. */
  hasAwaitedReadback = false;

  protected list(): RhiList {
    return (host as RhiHost).immediate();
  }

  protected override endBody(list: RhiList, failure: Thrown | undefined): void {
    try {
      super.endBody(list, failure);
    } finally {
      if (this.hasAwaitedReadback) host?.signal('gpu', createEvent());
      this.hasAwaitedReadback = false;
    }
  }
}

export const immediateSource = new ImmediateSource();

onDetach(() => useHost(null));
