// Loaded into a studio's process, through NODE_OPTIONS. It notes each model that is parsed, and crashes or hangs for one
// with that as its generator.
import { appendFileSync } from 'node:fs';

const { parse } = JSON;
JSON.parse = (...args) => {
  const parsed = parse(...args);
  const generator = parsed?.asset?.generator;
  if (generator) appendFileSync(process.env.STUDIO_LOG, `${process.pid} ${generator}\n`);
  if (generator === 'crash') process.kill(process.pid, 'SIGKILL');
  while (generator === 'hang');
  return parsed;
};
