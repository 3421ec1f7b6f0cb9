import koffi from 'koffi';

const CLOCK_THREAD_CPUTIME_ID = process.platform === 'darwin' ? 16 : 3;
const clockGettime = koffi.load(null).func('int clock_gettime(int clock, void *time)');
const time = new BigInt64Array(2);

/** Milliseconds of CPU that this thread has used. Unlike wall time, it leaves out whatever else the cores do. */
export function threadTime() {
  clockGettime(CLOCK_THREAD_CPUTIME_ID, time);
  return Number(time[0]) * 1e3 + Number(time[1]) / 1e6;
}
