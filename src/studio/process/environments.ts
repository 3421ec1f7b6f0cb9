import { type EnvironmentImage, loadEnvironment } from '../../scene/index.js';
import type { Call } from './call.js';
import { Step } from './meter.js';
import { type Stamps, stampFiles } from './stamps.js';
import { Turns } from './turns.js';

const MOST_KEPT = 4;

/** The panoramas that calls have asked for lately. */
export class Environments {
  readonly #kept = new Map<string, { image: EnvironmentImage; stamps: Stamps }>();
  readonly #turns = new Turns();

  load(call: Call, path: string): Promise<EnvironmentImage> {
    return this.#turns.take(call.signal, async () => {
      const kept = this.#kept.get(path);
      if (kept?.stamps.areUnchanged()) return kept.image;
      const readAt = Date.now();
      const image = await call.during(Step.load, () => loadEnvironment(path));
      this.#kept.set(path, { image, stamps: stampFiles([path], readAt) });
      if (this.#kept.size > MOST_KEPT) this.#kept.delete([...this.#kept.keys()][0]);
      return image;
    });
  }
}
