// The model's random programs also use the blocking waits, so their game thread is a worker.
import { explore } from '../../stress/model/explore.js';

self.onmessage = async ({ data }) => {
  const counts = new Proxy({}, { get: (sums, name) => sums[name] ?? 0 });
  try {
    await explore({ ...data, counts, onHang: (error) => postMessage({ error }) });
    postMessage({ ...counts });
  } catch (error) {
    postMessage({ error: error.stack });
  }
};
postMessage('ready');
