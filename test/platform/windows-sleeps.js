// Plays Windows to the platform layer, and prints the timeouts that the executor's and other sleeps come to.
Object.defineProperty(process, 'platform', { value: 'win32' });
const { atomics } = await import('../../dist/platform/atomics.js');

const given = { wait: [], waitAsync: [] };
for (const name of Object.keys(given)) {
  Atomics[name] = (_words, _at, _expected, timeoutMs) => given[name].push(String(timeoutMs));
  for (const timeoutMs of JSON.parse(process.argv[2]).map(Number)) await atomics[name](null, 0, 0, timeoutMs);
}
console.log(JSON.stringify(given));
