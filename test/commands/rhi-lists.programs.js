// What rhi-lists.test.js runs in a process of its own.

import { readdirSync } from 'node:fs';
import * as rp from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import { vulkan } from 'renderpipe/vulkan';
import { A } from '../support/commands.js';
import { WriteBriefBuffer } from './rhi-lists.bodies.js';

const countThreads = () =>
  process.platform === 'linux'
    ? readdirSync('/proc/self/task').length
    : process.report.getReport().workers.length;

/** Prints any leaks, and how many more threads there are after the last cycles than after the first. */
export async function startAndClose(cycles, backendName) {
  const [backend, entry] =
    backendName === 'null'
      ? [nullBackend({ log: true }), './logging-worker.js']
      : [vulkan(), './vulkan-worker.js'];
  const worker = () => new rp.Worker(new URL(entry, import.meta.url));
  const threads = [];
  for (let cycle = 0; cycle < cycles; cycle++) {
    const settings = { workers: 1, 'rhi.auxThread': cycle % 10 === 0 };
    const runtime = await rp.start({ backend, worker, settings });
    rp.startRecording();
    A.enqueue(WriteBriefBuffer);
    const { leaks } = await runtime.close();
    if (leaks.length > 0) console.log(leaks);
    threads.push(countThreads());
  }
  // A thread that has been joined can stay listed for a moment.
  console.log('more threads:', Math.min(...threads.slice(-5)) - Math.min(...threads.slice(0, 5)));
}
