import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';

export const PASSWORD = 'hunter/2';

/** A server on a free port. */
export async function listen(onConnection) {
  const server = createServer(onConnection).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: server.address().port, close: () => once(server.close(), 'close') };
}

/** Resolves to undefined if the port was taken meanwhile. */
function serveOn(port) {
  const flags = ['--port', port, '--bind', '127.0.0.1', '--save', '', '--requirepass', PASSWORD];
  const server = spawn('redis-server', flags, { cwd: tmpdir(), stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => server.kill('SIGKILL'));
  return new Promise((resolve, reject) => {
    let log = '';
    server.stdout.on('data', (text) => {
      log += text;
      if (log.includes('Ready to accept connections')) resolve(server);
    });
    server.on('error', () =>
      reject(new Error('redis-server is not on PATH. Run "node scripts/setup.js --tests".')),
    );
    server.on('close', () => (log.includes('already in use') ? resolve() : reject(new Error(log))));
  });
}

/** A real, empty server on the loopback interface, which ends with the test. */
export async function startRedis() {
  const { port, close } = await listen();
  await close();
  let server = await serveOn(port);
  if (!server) return startRedis();
  const client = new Redis({ host: '127.0.0.1', port, password: PASSWORD }).on('error', () => {});
  onTestFinished(() => client.disconnect());
  async function stop() {
    server.kill('SIGKILL');
    await once(server, 'close');
  }
  return {
    port,
    url: `redis://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`,
    client,
    stop,
    async restart() {
      await stop();
      server = await serveOn(port);
    },
    waiting: () => client.llen('bull:renderpipe:wait'),
    /** All keys but the few that a queue has however many jobs have passed. */
    leftovers: async () =>
      (await client.keys('*')).filter(
        (key) => !/^bull:renderpipe:(meta|id|events|marker|stalled|stalled-check)$/.test(key),
      ),
    /** What the passing of ten seconds does to the locks of a dead worker. */
    async expireLocks() {
      for (const key of await client.keys('*:lock')) await client.del(key);
    },
  };
}
