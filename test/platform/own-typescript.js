// Plays a runtime that runs TypeScript itself, to a thread's entry. The arguments are its name and the user's entry.
import { register } from 'node:module';
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const HOOK = `export const load = (url, context, next) =>
  next(url, url.endsWith('.ts') ? { ...context, format: 'module' } : context);`;

if (isMainThread) {
  const [runtime, entry] = process.argv.slice(2);
  new Worker(new URL(import.meta.url), { workerData: { runtime, entry } });
} else {
  process.versions[workerData.runtime] = '2.0.0';
  register(`data:text/javascript,${encodeURIComponent(HOOK)}`);
  await import('../../dist/runtime/thread-entry.js');
}
