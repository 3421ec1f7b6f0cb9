/**
 * A page's mean CPU milliseconds for each of a run's frames, from the thread clock in Chromium's trace: in all, and in
 * the application's update. The page marks `RUN begin` at the start of each frame and once after the last, and
 * `RUN updated` at the end of each update.
 */
export function pageTimes(events, run, frames) {
  const clock = (mark) =>
    events
      .filter(({ name }) => name === `${run} ${mark}`)
      .map(({ tts }) => tts / 1000)
      .sort((a, b) => a - b);
  const [begins, ends] = [clock('begin'), clock('updated')];
  if (ends.length !== frames || !begins.every(Number.isFinite))
    throw new Error('the trace lacks thread times');
  return {
    frame: (begins[frames] - begins[0]) / frames,
    update: ends.reduce((sum, end, frame) => sum + end - begins[frame], 0) / frames,
  };
}
