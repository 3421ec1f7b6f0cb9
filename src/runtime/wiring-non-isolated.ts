// The part of the wiring for a page without shared memory, and its one worker. It is loaded only there.
import { locals } from '../base/locals.js';
import { PageLink } from '../non-isolated/page-link.js';
import { useUnsharedAtomics } from '../non-isolated/unshared-atomics.js';
import { WorkerLink } from '../non-isolated/worker-link.js';
import type { Port } from '../platform/platform.js';
import { reserveWebAssembly } from './reserve.js';
import type { ThreadSetup } from './setup.js';
import { delayInEventLoop } from './work-loop.js';

export { context } from '../base/context.js';

/** Call it once the page has attached to its memory. There is no link when there is no other thread. */
export function linkToWorker({ ports }: ThreadSetup): PageLink | undefined {
  useUnsharedAtomics();
  if (ports.link === undefined) return undefined;
  const link = new PageLink(ports.link);
  locals.peer = link;
  return link;
}

/** In place of the usual start. It resolves when the worker is running, and the page forwards its commands there. */
export async function startPage(link: PageLink, hasBackend: boolean): Promise<void> {
  const loading = hasBackend
    ? Promise.all([import('../non-isolated/device.js'), import('./wiring-rhi.js')])
    : undefined;
  const [modules, deviceDescription] = await Promise.all([loading, link.workerStarted()]);
  if (modules !== undefined) {
    const [{ PageDevice }, { keepForEarlierCommands, useRhi }] = modules;
    link.device = new PageDevice();
    await link.device.attach(deviceDescription as string, keepForEarlierCommands);
    useRhi(link.device.host);
  }
  locals.duties.pump = () => link.pump();
  link.open();
}

/** A page cannot hand over a WebAssembly memory that is not shared, so its worker tries for one of its own. */
export function preferWebAssembly(setup: ThreadSetup): void {
  try {
    setup.memory = reserveWebAssembly(setup.settings['heap.bytes'], false);
    delete setup.ports.heap;
  } catch {
    // The buffer that the page reserved serves all but the scene.
  }
}

/** Call it as soon as the worker has attached to its memory. */
export function linkToPage({ ports }: ThreadSetup): WorkerLink {
  useUnsharedAtomics();
  const link = new WorkerLink(ports.link as Port, () => delayInEventLoop() === Infinity);
  locals.peer = link;
  locals.faults.listener = (error) => link.reportError(error);
  return link;
}
