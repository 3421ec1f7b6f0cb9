// A surface that a proxy skins for itself: only the triangles under its points, from the pose that is sent along.
import { type Block, deferCleanup, heap, type Output, t } from '../../core.js';
import { pickVertices } from '../../model/index.js';
import type { Poser } from '../animation/poser.js';
import { refuse } from '../game/checks.js';
import { toStreams } from '../geometry/prepare.js';
import { addressOf, kernels } from '../kernels/kernels.js';
import { type Pack, packType } from '../packs.js';
import { type SkinSource, storeSkinSource } from '../skeletal/source.js';
import type { CpuSurface, PosedSurfaceType } from './follow-api.js';
import { type Scattered, Surface } from './surface.js';

/** Three positions. */
const TRIANGLE_FLOATS = 9;

/** The triangles under the points, as a mesh of their own that is skinned and morphed like the whole. */
function storeTriangles({ instance, part, scatter }: Scattered): SkinSource {
  const { model, plainRig } = instance.model;
  const { primitive, origin } = part.geometry;
  const targets = primitive.targets.map(({ vertices, positions }) => ({ vertices, positions }));
  const bare = { ...primitive, normals: undefined, tangents: undefined, colors: undefined, uvs: [], targets };
  const geometry = toStreams(model, pickVertices(bare, scatter.corners), origin);
  const deformers = [{ index: 0, node: part.node, geometry, skin: part.deformer?.skin, output: 0 }];
  return storeSkinSource({ model, deformers }, plainRig);
}

export class SurfaceOnCpu extends Surface implements CpuSurface {
  readonly on = 'cpu';
  readonly source: Pack;
  readonly scratchBytes: number;
  readonly weights: Block<Float32Array>;
  readonly deformation: Float32Array;

  constructor(scattered: Scattered) {
    super(scattered);
    this.deformation = new Float32Array(scattered.instance.model.deformationLength);
    this.follow();
    ({ pack: this.source, scratchBytes: this.scratchBytes } = storeTriangles(scattered));
    try {
      this.weights = heap.from(scattered.scatter.weights);
    } catch (error) {
      heap.free(this.source);
      throw error;
    }
  }

  release(): void {
    deferCleanup(() => {
      heap.free(this.source);
      heap.free(this.weights);
    });
  }

  protected takePose(poser: Poser): void {
    poser.readDeformation(this.deformation);
  }
}

const fields = {
  source: packType,
  scratchBytes: t.u32,
  weights: t.block(Float32Array),
  deformation: t.float32Array,
};
const sent = t.struct(fields);

function checked(surface: CpuSurface): SurfaceOnCpu {
  return surface instanceof SurfaceOnCpu
    ? surface
    : refuse('a posedSurface', surface, 'what `host.cpuSurface` returned');
}

function skin(
  posed: Output<typeof fields>,
  use: (triangles: Float32Array, weights: Float32Array) => void,
): void {
  const { run, floats } = kernels();
  const weights = heap.view(posed.weights);
  const length = (weights.length / 2) * TRIANGLE_FLOATS;
  // The kernel stores one float past the last vertex.
  const bytes = (length + 1) * 4;
  kernels().withScratch(bytes + posed.scratchBytes, (triangles) => {
    run.deform(addressOf(posed.source), posed.deformation.byteOffset, triangles, triangles + bytes);
    use(floats.subarray(triangles / 4, triangles / 4 + length), weights);
  });
}

/** The type of an argument that takes what `host.cpuSurface` returned. */
export const posedSurface: PosedSurfaceType = {
  signature: sent.signature,
  words: sent.words,
  measure: (surface) => sent.measure(checked(surface)),
  write: (at, surface) => sent.write(at, checked(surface)),
  reader(fresh) {
    const read = sent.reader(fresh);
    return () => {
      const posed = read();
      return { read: (use) => skin(posed, use) };
    };
  },
};
