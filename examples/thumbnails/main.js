// Writes MODEL.png beside each model given. The studio queues the calls, and overlaps their work.
import { writeFile } from 'node:fs/promises';
import { createStudio } from 'renderpipe/studio';

const studio = await createStudio();

async function thumbnail(file) {
  try {
    const { data, warnings } = await studio.render(file, { size: 256 });
    await writeFile(`${file}.png`, data);
    for (const warning of warnings) console.warn(`${file}: ${warning}`);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}

await Promise.all(process.argv.slice(2).map(thumbnail));
await studio.close();
