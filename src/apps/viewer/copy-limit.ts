// A page cannot take back work that it has given to the GPU. One frame of too many copies would hold up every other
// change for minutes, so the Copies field refuses them beforehand.
import { countDrawn } from '../../gltf/info/count-drawn.js';
import { RenderpipeError } from '../../index.js';
import { MAX_COPIES } from '../../studio/options.js';
import { counted } from '../counted.js';
import type { ScenePlan } from '../setup/api.js';

/** On two cores, a software GPU takes three seconds for its limit. That of hardware is an estimate of the same. */
const MOST_TRIANGLES = { software: 2_000_000, hardware: 200_000_000 };

/** As many as are shown already are always allowed. */
export function checkCopies(copies: number, shown: ScenePlan, isSoftware: boolean): void {
  if (!(Number.isInteger(copies) && copies >= 1 && copies <= MAX_COPIES)) {
    const range = `from 1 to ${MAX_COPIES.toLocaleString('en')}`;
    throw new RenderpipeError('RP_BAD_ARGUMENT', `Copies takes a whole number ${range}.`);
  }
  const each = shown.subjects
    .map(countDrawn)
    .reduce((sum, { triangles, lines, points }) => sum + triangles + lines + points, 0);
  const most = Math.max(
    Math.floor(MOST_TRIANGLES[isSoftware ? 'software' : 'hardware'] / each),
    shown.copies,
  );
  if (copies <= most) return;
  throw new RenderpipeError(
    'RP_MODEL_TOO_LARGE',
    `${copies.toLocaleString('en')} copies have ${counted(copies * each, 'triangle')}, which would stop the picture` +
      `${isSoftware ? ' on a software GPU' : ''}. Use ${most.toLocaleString('en')} at most.`,
  );
}
