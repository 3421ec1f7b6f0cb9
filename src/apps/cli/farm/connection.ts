// The connection to Redis, and the optional packages that it takes.
import type { Redis } from 'ioredis';
import { RenderpipeError } from '../../../core.js';
import { note } from '../terminal.js';
import type { Address } from './address.js';

export const QUEUE_NAME = 'renderpipe';

const CONNECT_MS = 5000;
const RETRY_MS = 500;
/** A connection that owes an answer for this long is made again. BullMQ's own waits take 5 s. */
const SILENCE_MS = 15_000;

export interface Connection {
  readonly bullmq: typeof import('bullmq');
  readonly redis: Redis;
}

/** Settles as `work` does, or else after `ms` as `late` does. The signal cuts the wait short. */
export async function within<Result>(
  ms: number,
  work: Promise<Result>,
  late: () => Result,
  signal?: AbortSignal,
): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  let wake = () => {};
  const woken = new Promise<void>((resolve) => {
    wake = resolve;
    timer = setTimeout(resolve, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', wake);
  });
  try {
    return await Promise.race([work, woken.then(late)]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', wake);
  }
}

/** Only the cause's message is kept, since ioredis puts the arguments of a refused login on its errors. */
export function queueFailed({ name }: Address, cause: unknown): RenderpipeError {
  const { message, code } = cause as NodeJS.ErrnoException;
  const reason = (message || String(code)).replace(/\.$/, '');
  return new RenderpipeError(
    'RP_QUEUE_FAILED',
    `${name} cannot be used: ${reason}. Check the URL and the server.`,
  );
}

async function loadPackages() {
  try {
    return await Promise.all([import('bullmq'), import('ioredis')]);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw cause;
    const message = 'a queue needs the packages bullmq and ioredis. Run: npm install bullmq@6 ioredis@6';
    throw new RenderpipeError('RP_QUEUE_FAILED', message, { cause });
  }
}

/** The first attempt fails at once, since the URL may be wrong. After that, commands wait for the server to return. */
export async function connect(address: Address): Promise<Connection> {
  const [bullmq, { Redis }] = await loadPackages();
  const { name, ...options } = address;
  const redis = new Redis({
    ...options,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_MS,
    socketTimeout: SILENCE_MS,
    disconnectTimeout: 0,
  });
  const ready = new Promise((resolve, reject) => redis.once('ready', resolve).on('error', reject));
  try {
    await within(CONNECT_MS, ready, () => {
      throw new Error(`it did not answer within ${CONNECT_MS / 1000} s`);
    });
  } catch (error) {
    redis.disconnect();
    throw queueFailed(address, error);
  }

  let isLost = false;
  redis.on('reconnecting', () => {
    if (!isLost) note(`the connection to ${name} is lost. Trying again.`);
    isLost = true;
  });
  redis.on('ready', () => {
    if (isLost) note(`${name} is back.`);
    isLost = false;
  });
  return { bullmq, redis };
}
