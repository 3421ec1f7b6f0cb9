import type { Runtime } from '../../index.js';
import type { Scene } from '../../scene/index.js';

/** Frees the scene and closes the runtime, and never rejects: after a failure, what these throw only follows from it. */
export async function closeQuietly(runtime: Runtime, scene: Scene | undefined): Promise<void> {
  const dispose = async () => scene?.dispose();
  await dispose()
    .finally(() => runtime.close())
    .catch(() => {});
}
