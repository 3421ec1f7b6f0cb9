// The process of one side. It prints each scene's name before it runs, so all other output belongs to some scene, and
// saves each result at once, so a crash loses only the scenes that were left.
import { writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { DAWN, installModule } from './modules.js';

const { module, engine, names, folder, withControls } = JSON.parse(process.argv[2]);
const { createCanvas } = await installModule(module);
const { scenes, runScene } = await import(`./${engine}/index.js`);

/** The generator of Park and Miller, 1988. */
function seedRandom() {
  let state = 20_260_101;
  Math.random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

function run(name, isOn) {
  seedRandom();
  return runScene(scenes[name], createCanvas, isOn);
}

for (const name of names) {
  writeSync(1, `\n# ${name}\n`);
  try {
    const began = performance.now();
    const result = await run(name, true);
    result.ms = performance.now() - began;
    if (withControls && result.picture) result.control = (await run(name, false)).picture;
    writeFileSync(join(folder, name), serialize(result));
  } catch (error) {
    console.error(error);
  }
}

// Dawn keeps its process alive. Ours must let it end.
if (module === DAWN) process.exit();
