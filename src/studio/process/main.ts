// The entry of a studio's process. protocol.ts has the rules of its messages.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { chooseDevice, listDevices, preloadDrivers } from '../../backends/vulkan/index.js';
import type { ModelLimits } from '../../scene/index.js';
import { type FromProcess, type Request, type ToProcess, toSent } from '../protocol.js';
import { Call } from './call.js';
import { Environments } from './environments.js';
import { Meter } from './meter.js';
import { Models } from './models.js';
import { type Resources, render } from './render.js';
import { Renderer } from './renderer.js';

const MIB = 2 ** 20;
/** V8 is in no hurry to free large arrays, so it is asked to once models of this size have gone. */
const COLLECT_BYTES = 32 * MIB;
/** Allocators and drivers keep what they once needed. Past this, and four times what its work needs, a process is replaced. */
const BLOATED_BYTES = 1024 * MIB;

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

function serve(resources: Resources): void {
  const calls = new Map<number, Call>();
  const meter = new Meter(
    (account) => send({ type: 'working', id: account?.id, usedMs: account?.usedMs ?? 0 }),
    () => sent,
  );
  const answer = async (id: number, request: Request): Promise<void> => {
    const call = new Call(id, meter);
    calls.set(id, call);
    try {
      const work =
        'picture' in request
          ? render(call, request, resources)
          : resources.models.describe(call, request.model);
      send({ type: 'done', id, result: await work });
    } catch (error) {
      send({ type: 'failed', id, error: toSent(error) });
    }
    calls.delete(id);
  };
  process.on('message', (message: ToProcess) => {
    if (message.type === 'call') void answer(message.id, message.request);
    if (message.type === 'cancel') calls.get(message.id)?.cancel();
    if (message.type === 'close') void resources.renderer.close().finally(() => process.exit());
  });
}

let gc: (() => void) | undefined;

/** A process that starts with this flag cannot use the bytecode that we ship. */
function collectGarbage(): void {
  if (!gc) setFlagsFromString('--expose-gc');
  gc ??= runInNewContext('gc') as () => void;
  gc();
}

function openModels(renderer: Renderer, limits: ModelLimits): Models {
  let garbage = 0;
  const models = new Models(renderer, limits, (freed) => {
    const { heldBytes } = models;
    garbage += freed;
    if (garbage >= COLLECT_BYTES) {
      garbage = 0;
      collectGarbage();
    }
    const needed = heldBytes === 0 ? 0 : heldBytes + renderer.targetBytes;
    if (process.memoryUsage.rss() > BLOATED_BYTES + 4 * needed) send({ type: 'bloated' });
  });
  return models;
}

process.on('uncaughtException', breakDown);
const [{ setup, folder }] = (await once(process, 'message')) as [Extract<ToProcess, { type: 'start' }>];
process.on('disconnect', () => {
  rmSync(folder, { recursive: true, force: true });
  // An orderly exit would wait for a driver that may be busy for a long time.
  process.kill(process.pid, 'SIGKILL');
});

// Every picture needs both, and the drivers load on another thread. A failure is reported where the library is used.
await Promise.allSettled([setup.backend === 'vulkan' && preloadDrivers(), import('sharp')]);
const renderer = await Renderer.start(setup, breakDown).catch(breakDown);
serve({ renderer, models: openModels(renderer, setup.limits), environments: new Environments(), folder });
send({ type: 'ready', otherDevices: setup.findsOthers ? await findOtherDevices().catch(breakDown) : [] });
