// Gives a model with deferred images the textures that some shots of it need, and no finer levels.
import { device } from '../../core.js';
import type { Model } from '../../model/index.js';
import { spareHeapBytes } from '../../scene/game/budget.js';
import type { AddedModel } from '../../scene/game/scene-model.js';
import type { ImageLevels } from '../../scene/materials/model-textures.js';
import { keepWithin } from './budget.js';
import { type ImageSource, sourceOf } from './image-source.js';
import type { Showing } from './map-uses.js';
import { findNeeds } from './needs.js';
import type { Shot } from './shots.js';

export interface FitOptions extends Showing {
  readonly signal?: AbortSignal | undefined;
}

export interface PreparedTextures {
  /** Says which images the picture needs more of than there is room for. */
  readonly warnings: readonly string[];
  /** Call it just before the draw. It leaves each texture exactly as these shots need it, whatever was drawn before. */
  upload(): void;
}

/** All of a picture's textures pass through the shared heap at once. */
const HEAP_SHARE = 3 / 4;

const sourcesOf = ({ images }: Model): ImageSource[] => images.flatMap((image) => sourceOf(image) ?? []);

/** Settles as `work` does, or rejects at once on an abort. The signal that `work` gets is also aborted when it has failed. */
function abortable<Result>(
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const own = new AbortController();
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const fail = (reason: unknown): void => {
      own.abort(reason);
      reject(reason);
    };
    const onAbort = (): void => fail(signal?.reason);
    signal?.addEventListener('abort', onAbort);
    work(own.signal)
      .then(resolve, fail)
      .finally(() => signal?.removeEventListener('abort', onAbort));
  });
}

/** It does nothing for the images of a model that are decoded already. */
export class FittedTextures {
  private readonly added: AddedModel;

  constructor(added: AddedModel) {
    this.added = added;
  }

  /** The levels that are kept for later shots, and those on the device. */
  get heldBytes(): number {
    const { model, textures } = this.added;
    return sourcesOf(model).reduce((sum, { heldBytes }) => sum + heldBytes, textures.givenBytes);
  }

  /** Measures and decodes, and changes nothing that is drawn. Calls may overlap, and then share their decodes. With no shots, images keep their size. */
  prepare(shots: readonly Shot[], { signal, ...showing }: FitOptions = {}): Promise<PreparedTextures> {
    const { added } = this;
    return abortable(signal, async (signal) => {
      const needs = await findNeeds(added, shots, showing, signal);
      const budget = { side: device.limits.maxTextureDimension2D, bytes: HEAP_SHARE * spareHeapBytes() };
      const warnings = keepWithin(budget, needs);
      const requests = needs.map(async (need, rank): Promise<ImageLevels> => {
        const { image, isSrgb } = need;
        return { image, isSrgb, levels: await (sourceOf(image) as ImageSource).request(need, rank, signal) };
      });
      // Of several damaged images, the first is reported, whichever failed first.
      for (const request of requests) request.catch(() => {});
      const given: ImageLevels[] = [];
      for (const request of requests) given.push(await request);
      return {
        warnings,
        upload() {
          added.checkLive();
          added.textures.give(given);
        },
      };
    });
  }
}
