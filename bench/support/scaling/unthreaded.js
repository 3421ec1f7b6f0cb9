// A process whose runtime has no threads, so that it can take turns with one that has.
import { begin, runFrames } from './commands.js';

const runtime = await begin({ threads: 'none', workers: 0 });
process.on('message', (job) => process.send(runFrames(runtime, job)));
process.send('ready');
