export function explore(options) {
  const game = new Worker(new URL('./model-game.js', import.meta.url), { type: 'module' });
  return new Promise((resolve, reject) => {
    game.onmessage = ({ data }) => (data === 'ready' ? game.postMessage(options) : resolve(data));
    game.onerror = ({ message }) => reject(new Error(message));
  }).finally(() => game.terminate());
}
