// The entry of a studio's process. protocol.ts has the rules of its messages.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { chooseDevice, listDevices, preloadDrivers } from '../../backends/vulkan/index.js';
import { type FromProcess, type Request, type Setup, type ToProcess, toSent } from '../protocol.js';
import { Call } from './call.js';
import { Environments } from './environments.js';
import { isBloated, noteGarbage, unlessBackTo } from './memory.js';
import { Meter } from './meter.js';
import { Models } from './models.js';
import { type Resources, render } from './render.js';
import { Renderer } from './renderer.js';

let sent = Promise.resolve();

function send(message: FromProcess): void {
  sent = new Promise((resolve) => process.send?.(message, () => resolve()));
}

function breakDown(error: unknown): Promise<never> {
  send({ type: 'broken', error: toSent(error) });
  return new Promise(() => {});
}

/** Software devices would only hold a GPU back, so they count where there is none. */
async function findOtherDevices(): Promise<number[]> {
  const devices = await listDevices();
  const best = chooseDevice(devices);
  const isPeer = ({ index, problem, software }: typeof best): boolean =>
    index !== best.index && problem === null && software === best.software;
  return devices.filter(isPeer).map(({ index }) => index);
}

function serve(renderer: Renderer, { limits }: Setup, folder: string): void {
  const onFreed = (bytes: number): void => {
    noteGarbage(bytes);
    const { heldBytes } = models;
    if (isBloated(heldBytes === 0 ? 0 : heldBytes + renderer.targetBytes)) send({ type: 'bloated' });
  };
  const models: Models = new Models(renderer, limits, onFreed);
  const resources: Resources = { renderer, models, environments: new Environments(), folder };
  const calls = new Map<number, Call>();
  const meter = new Meter(
    (account) => send({ type: 'working', id: account?.id, usedMs: account?.usedMs ?? 0 }),
    () => sent,
  );
  const answer = async (id: number, request: Request): Promise<void> => {
    const call = new Call(id, meter);
    calls.set(id, call);
    const before = process.memoryUsage.rss();
    let keepsModel = 'picture' in request;
    try {
      const work =
        'picture' in request ? render(call, request, resources) : models.describe(call, request.model);
      send({ type: 'done', id, result: await work });
    } catch (error) {
      keepsModel = false;
      send({ type: 'failed', id, error: toSent(error) });
    }
    calls.delete(id);
    // Nothing else tells how much a load has left behind.
    if (!keepsModel) setImmediate(onFreed, Math.max(process.memoryUsage.rss() - before, 0));
    // The heap and the driver keep their pages for later work. With none to do, a new process is the way to free them.
    if (call.signal.aborted) unlessBackTo(before, () => calls.size === 0 && send({ type: 'bloated' }));
  };
  process.on('message', (message: ToProcess) => {
    if (message.type === 'call') void answer(message.id, message.request);
    if (message.type === 'cancel') calls.get(message.id)?.cancel();
    if (message.type === 'close') void renderer.close().finally(() => process.exit());
  });
}

process.on('uncaughtException', breakDown);
// A terminal or a service manager signals the whole group. The parent may want its calls finished, and its end is ours.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
const [{ setup, folder }] = (await once(process, 'message')) as [Extract<ToProcess, { type: 'start' }>];
process.on('disconnect', () => {
  rmSync(folder, { recursive: true, force: true });
  // An orderly exit would wait for a driver that may be busy for a long time.
  process.kill(process.pid, 'SIGKILL');
});

// Every picture needs both, and the drivers load on another thread. A failure is reported where the library is used.
await Promise.allSettled([setup.backend === 'vulkan' && preloadDrivers(), import('sharp')]);
const renderer = await Renderer.start(setup, breakDown).catch(breakDown);
serve(renderer, setup, folder);
send({ type: 'ready', otherDevices: setup.findsOthers ? await findOtherDevices().catch(breakDown) : [] });
