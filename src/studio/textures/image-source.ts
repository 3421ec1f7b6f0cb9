// Decodes a deferred image for whoever needs it, and keeps the finest levels that were asked for. The full-size pixels
// exist only between entering the gate and leaving it.
import { type DecodedImage, type DeferredImage, deferredOf, type ModelImage } from '../../model/index.js';
import type { TextureLevels } from '../../scene/materials/texture.js';
import { type Chain, levelsFor, makeChain, type Need, serves } from './chains.js';
import { free } from './free.js';
import { Gate, type Pass } from './gate.js';

/** Two images of 4096 by 4096. */
const gate = new Gate(128 * 2 ** 20);

interface Request {
  readonly need: Need;
  readonly signal: AbortSignal;
  resolve(levels: TextureLevels): void;
  reject(error: unknown): void;
}

export class ImageSource {
  private readonly image: ModelImage;
  private readonly deferred: DeferredImage;
  /** Linear, and sRGB. */
  private readonly chains: (Chain | undefined)[] = [];
  /** Those that the next or the present decode will answer. */
  private readonly requests = new Set<Request>();
  private isServing = false;

  constructor(image: ModelImage, deferred: DeferredImage) {
    this.image = image;
    this.deferred = deferred;
  }

  get heldBytes(): number {
    return this.chains.flatMap((chain) => chain?.levels ?? []).reduce((sum, { length }) => sum + length, 0);
  }

  /** Requests that wait together share one decode. One that was aborted causes no more work. `rank` is the gate's. */
  request(need: Need, rank: number, signal: AbortSignal): Promise<TextureLevels> {
    const chain = this.chains[+need.isSrgb];
    if (chain && serves(chain, need)) return Promise.resolve(levelsFor(this.image, chain, need));
    return new Promise((resolve, reject) => {
      this.requests.add({ need, signal, resolve, reject });
      if (!this.isServing) void this.serve(rank);
    });
  }

  private get fullBytes(): number {
    return this.image.width * this.image.height * (this.deferred.isOpaque ? 3 : 4);
  }

  private async serve(rank: number): Promise<void> {
    const { image, chains, requests } = this;
    this.isServing = true;
    const pass = await gate.enter(this.fullBytes, rank);
    this.dropAborted();
    if (requests.size === 0) {
      this.isServing = false;
      return pass.leave();
    }
    let decoded: DecodedImage | undefined;
    let answers: (() => void)[];
    try {
      decoded = await this.deferred.decode({ isLean: true });
      this.keepChains(decoded);
      answers = [...requests].map(({ need, resolve }) =>
        resolve.bind(null, levelsFor(image, chains[+need.isSrgb] as Chain, need)),
      );
    } catch (error) {
      answers = [...requests].map(({ reject }) => reject.bind(null, error));
    }
    requests.clear();
    this.isServing = false;
    // First, or the draw's memory would come on top of the pixels.
    await this.finish(pass, decoded);
    for (const answer of answers) answer();
  }

  /** Frees the pixels, unless they are the top level of a chain, and leaves the gate. */
  private async finish(pass: Pass, image: DecodedImage | undefined): Promise<void> {
    const pixels = image && 'pixels' in image ? image.pixels : undefined;
    // What cannot be freed is left to the garbage collector.
    if (pixels && !this.chains.some((chain) => chain?.levels[0] === pixels))
      await free(pixels).catch(() => {});
    pass.leave();
  }

  private dropAborted(): void {
    for (const request of this.requests) {
      if (!request.signal.aborted) continue;
      this.requests.delete(request);
      request.reject(request.signal.reason);
    }
  }

  private keepChains(decoded: DecodedImage): void {
    this.dropAborted();
    const { image, chains } = this;
    const requests = [...this.requests];
    const needs = [false, true].flatMap((isSrgb): Need[] => {
      const own = requests.map(({ need }) => need).filter((need) => need.isSrgb === isSrgb);
      if (own.length === 0) return [];
      const level = Math.min(...own.map((need) => need.level));
      return [{ isSrgb, level, hasMips: own.some((need) => need.hasMips || need.level > level) }];
    });
    // A chain from the top level may be the decoded pixels themselves.
    const isKept = needs.some(({ level }) => level === 0);
    for (const need of needs)
      chains[+need.isSrgb] = makeChain(image, decoded, need, !isKept && need === needs.at(-1));
  }
}

const sources = new WeakMap<ModelImage, ImageSource>();

/** Undefined for an image that is decoded already. */
export function sourceOf(image: ModelImage): ImageSource | undefined {
  const deferred = deferredOf(image);
  if (deferred && !sources.has(image)) sources.set(image, new ImageSource(image, deferred));
  return sources.get(image);
}
