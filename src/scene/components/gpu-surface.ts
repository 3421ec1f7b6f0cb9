// A surface whose points a compute pass takes from the very vertices that are drawn.
import { type BufferHandle, BufferUsage, deferCleanup, device, enqueue, syncScope } from '../../core.js';
import type { Poser } from '../animation/poser.js';
import type { SceneContext } from '../game/scene-context.js';
import type { Scatter } from '../geometry/scatter.js';
import { Owned } from '../owned.js';
import { SkeletalMesh } from '../skeletal/pipe.js';
import type { GpuSurface } from './follow-api.js';
import { type Scattered, Surface } from './surface.js';
import { addSurface, removeSurface, sampleSurfaces } from './surface-pass.js';
import { SAMPLE_WORDS } from './surface-shaders.js';

/** The surfaces to sample in this frame. One sync of the SkeletalMesh pipe serves them all, and no other pipe stops. */
function wantedSurfaces(context: SceneContext): Set<SurfaceOnGpu> {
  const wanted = new Set<SurfaceOnGpu>();
  context.afterComponents.push(() => {
    const live = [...wanted].filter(({ instance }) => !instance.isRemoved);
    wanted.clear();
    if (live.length === 0) return;
    const args = { scene: context.id, surfaces: live.map(({ points }) => points) };
    syncScope([SkeletalMesh], () => enqueue(sampleSurfaces, args));
  });
  return wanted;
}

function samplesOf({ corners, weights }: Scatter): Uint32Array {
  const weightBits = new Uint32Array(weights.buffer);
  return new Uint32Array((weights.length / 2) * SAMPLE_WORDS).map((_, i) => {
    const point = Math.floor(i / SAMPLE_WORDS);
    const word = i % SAMPLE_WORDS;
    return word < 3 ? corners[point * 3 + word] : weightBits[point * 2 + word - 3];
  });
}

export class SurfaceOnGpu extends Surface implements GpuSurface {
  readonly points: BufferHandle;
  private readonly context: SceneContext;
  private readonly owned = new Owned();
  private isReleased = false;

  constructor(scattered: Scattered) {
    super(scattered);
    const { instance, partIndex, scatter } = scattered;
    const { context, id: model, partMeshes } = instance.model;
    const { owned } = this;
    const count = scatter.weights.length / 2;
    const usage = BufferUsage.STORAGE;
    this.context = context;
    this.follow();
    try {
      this.points = owned.keep(device.createBuffer({ label: 'surface points', size: count * 16, usage }));
      const samples = owned.keep(
        device.createBuffer({ label: 'surface samples', usage, contents: samplesOf(scatter) }),
      );
      const source = {
        model,
        mesh: partMeshes[partIndex],
        slot: instance.slot,
        count,
        samples,
        points: this.points,
      };
      enqueue(addSurface, { scene: context.id, source });
    } catch (error) {
      owned.release();
      throw error;
    }
  }

  release(): void {
    this.isReleased = true;
    this.context.shared(wantedSurfaces).delete(this);
    enqueue(removeSurface, { scene: this.context.id, points: this.points });
    deferCleanup(() => this.owned.release());
  }

  /** A hidden mesh is not skinned, and an instance has its page only once a render has sent it. */
  protected takePose(_: Poser, isShown: boolean): void {
    const { context, instance } = this;
    if (isShown && !this.isReleased && context.isSending && instance.model.pages.holds(instance.slot))
      context.shared(wantedSurfaces).add(this);
  }
}
