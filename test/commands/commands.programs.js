// What commands.test.js runs in a process of its own.
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { Recurse } from '../support/commands.js';
import { notes } from '../support/shared-state.js';

export async function recurse() {
  const worker = () => new rp.Worker(new URL('../support/worker.js', import.meta.url));
  await rp.start({ worker, backend: nullBackend(), settings: { workers: 2 } });
  rp.enqueue(Recurse, { depth: 1, at: [5, 0] });
  await rp.flush();
  console.log(notes().join());
}
