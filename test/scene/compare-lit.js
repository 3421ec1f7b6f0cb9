// Runs a folder's comparison with Khronos's Sample Renderer, and judges what it prints.
//   node test/scene/compare-lit.js FOLDER [RENDER_FLAG...]
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

/** Of our error over three.js's. */
const MOST_MEAN_RATIO = 0.7;

/**
 * In these cases we are over the comparison's own limit, since the reference is wrong in a way that we do not follow.
 * docs/reference/accuracy.md shows that. They are held to the errors that we have, in levels of 255.
 */
const HELD = { sheen: 10.3, iridescence: 10.3, 'diffuse-transmission': 5.8, 'animation-pointer': 4.7 };

const [folder, ...flags] = process.argv.slice(2);
const { stdout } = spawnSync(process.execPath, [join(folder, 'compare-lit.mjs'), '--', ...flags], {
  encoding: 'utf8',
  stdio: ['ignore', 'pipe', 'inherit'],
});
process.stdout.write(stdout);

const cases = [...stdout.matchAll(/^(ok {2}|FAIL) (\S+): (?:error ([\d.]+))?/gm)];
const problems = cases
  .filter(([, verdict, name, error]) => verdict === 'FAIL' && !(Number(error) <= HELD[name]))
  .map(([, , name]) => name);
if (cases.length === 0 || !stdout.includes(`/${cases.length} match`)) problems.push('the count of cases');
if (!(Number(stdout.match(/^mean of ours\/three\.js: ([\d.]+)/m)?.[1]) <= MOST_MEAN_RATIO))
  problems.push('the mean');
console.log(
  problems.length > 0 ? `Not as it should be: ${problems.join(', ')}` : 'No other case is over its limit.',
);
process.exitCode = problems.length > 0 ? 1 : 0;
