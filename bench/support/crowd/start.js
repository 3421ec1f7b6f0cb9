import { fork } from 'node:child_process';

/** Starts run.js. `ask` takes the name of one of its requests, and one at a time. */
export async function startCrowd(backend, options) {
  const env = { ...process.env, CROWD_BACKEND: backend };
  const child = fork(new URL('./run.js', import.meta.url), [JSON.stringify(options)], { env });
  let waiting;
  const answer = () =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
    });
  child.on('message', (message) => waiting.resolve(message.answer));
  child.on('exit', (code, signal) => waiting.reject(new Error(`a crowd ended with ${signal ?? code}`)));
  function ask(request, value) {
    child.send({ request, value });
    return answer();
  }
  return {
    spacing: await answer(),
    ask,
    async close() {
      await ask('close');
      child.disconnect();
    },
  };
}
