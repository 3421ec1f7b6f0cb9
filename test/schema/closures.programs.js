// What closures.test.js runs in a process of its own.
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { Recurse } from '../support/commands.js';
import { noteError, notes } from '../support/shared-state.js';

export async function sendBadVector() {
  await rp.start({ backend: nullBackend(), settings: { threads: 'none', workers: 0 } });
  noteError(() => rp.enqueue(Recurse, { depth: 0, at: [5, '0'] }));
  console.log(notes().join());
}
