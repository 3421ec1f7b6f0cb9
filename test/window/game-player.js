// Runs the game in this process, and plays it with xdotool.
import { execFileSync } from 'node:child_process';
import { setImmediate } from 'node:timers/promises';
import { pixelAt } from './screen.js';

async function untilMarked(x, y) {
  while (`${pixelAt(x, y)}` !== '255,128,0') await setImmediate();
}
const xdotool = (line) => execFileSync('xdotool', line.split(' '));

const ended = import('./game/main.js');
await untilMarked(0, 0);
xdotool('key r mousemove 30 20 click 1');
await untilMarked(30, 20);
const beside = pixelAt(31, 20);
xdotool('key q');
const { leaks } = await ended;
console.log(JSON.stringify({ beside, leaks }));
