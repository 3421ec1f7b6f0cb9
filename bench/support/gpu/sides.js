// Each side has a process of its own, so that neither works in the other's heap or compiled code.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { DAWN, UNDER_TEST } from '../../../test/gpu/engines/modules.js';
import { useDriver } from '../draws/timing.js';
import { median } from '../rounds.js';

async function startSide(file, name, module) {
  const child = fork(new URL('./side-main.js', import.meta.url), [file, name, module], {
    serialization: 'advanced',
    // Standard output is for the result alone.
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  const fail = (code, signal) => {
    throw new Error(`The process of ${module} ended with ${code ?? signal}.`);
  };
  child.once('exit', fail);
  const answer = async () => (await once(child, 'message'))[0];
  return {
    device: await answer(),
    call(method, ...args) {
      child.send({ method, args });
      return answer();
    },
    close: () => child.off('exit', fail).disconnect(),
  };
}

/** Runs `measure(ours, peer)` on the sides that `name` of `file` prepares, and adds their devices to its result. */
export async function withSides(file, name, measure) {
  useDriver('swiftshader');
  const ours = await startSide(file, name, UNDER_TEST);
  const peer = await startSide(file, name, DAWN);
  try {
    return { ...(await measure(ours, peer)), device: ours.device, peerDevice: peer.device };
  } finally {
    ours.close();
    peer.close();
  }
}

/** The medians of one `field` of paired samples, and of the peer's over ours. */
export function compareField([ourSamples, peerSamples], field) {
  const [ours, peer] = [ourSamples, peerSamples].map((samples) => samples.map((sample) => sample[field]));
  return { ratio: median(ours.map((ms, round) => peer[round] / ms)), ours: median(ours), peer: median(peer) };
}
