// Plays Windows to a Vulkan runtime, and prints what that asks of the system's clock.
import { createRequire } from 'node:module';

const calls = [];
const winmm = { func: (declaration) => (period) => calls.push(`${declaration.match(/time\w+/)}(${period})`) };
// The ES module takes its exports from this object, when it is first imported.
const koffi = createRequire(import.meta.url)('koffi').default;
const { load } = koffi;
koffi.load = (file) => (file === 'winmm.dll' ? winmm : load(file));

const { platform } = await import('../../dist/platform/node.js');
const { start } = await import('renderpipe');
const { vulkan } = await import('renderpipe/vulkan');
platform.sleepsWholeMs = true;
const runtime = await start({ backend: vulkan(), settings: { threads: 'none' } });
calls.push('running');
await runtime.close();
console.log(JSON.stringify(calls));
