// A cable: the game thread simulates the rope, and the Cable pipe builds a tube around its points.
import { definePipe, KnownKeys, RenderpipeError, t } from '../../../core.js';
import {
  boundsOf,
  componentMesh,
  defineComponent,
  type FollowedAnchor,
  type SharedResources,
  standardMaterial,
  writeVertices,
} from '../../components/index.js';
import type { Cable, CableEnds, CableOptions } from '../api.js';
import { checkCount, checkPositive, checkVector } from '../checks.js';
import { type Pin, Rope } from './rope.js';
import { buildTube, tubeIndices, tubeVertexCount } from './tube.js';

const MAX_SEGMENTS = 1024;

const endKeys = new KnownKeys<CableEnds>({ start: true, end: true });
const cableKeys = new KnownKeys<CableOptions>({
  start: true,
  end: true,
  length: true,
  radius: true,
  segments: true,
  color: true,
  gravity: true,
  material: true,
  layers: true,
});

const hemp = (resources: SharedResources) => resources.addMaterial(standardMaterial, { roughness: 0.8 });

class End implements Pin {
  readonly position = new Float64Array(3);
  isPinned = false;
  anchor: FollowedAnchor | null;

  constructor(anchor: FollowedAnchor | null) {
    this.anchor = anchor;
  }

  follow(): void {
    const { anchor } = this;
    this.isPinned = anchor?.follow() ?? false;
    if (anchor && this.isPinned) this.position.set(anchor.position);
  }
}

export const cable = defineComponent({
  name: 'CableTube',
  pipe: definePipe('Cable'),
  update: {
    args: { mesh: componentMesh, points: t.float32Array, radius: t.f64 },
    run: (_, { mesh, points, radius }, rhi) =>
      writeVertices(rhi, mesh, (out) => buildTube(points, radius, out)),
  },
  create(host, options: CableOptions): Omit<Cable, 'remove'> {
    cableKeys.check(options, 'addCable()');
    const {
      length,
      radius = length / 100,
      segments = 24,
      gravity = [0, -9.81, 0],
      material,
      layers,
    } = options;
    const { color = material ? [1, 1, 1] : [0.45, 0.3, 0.14] } = options;
    checkCount('segments', segments, MAX_SEGMENTS);
    const rope = new Rope(segments, checkPositive('length', length), [...checkVector('gravity', gravity)]);
    const { points } = rope;
    const start = new End(host.anchor(options.start, 'start'));
    const end = new End(options.end ? host.anchor(options.end, 'end') : null);
    const mesh = host.addMesh({
      vertexCount: tubeVertexCount(segments),
      indices: tubeIndices(segments),
      normals: true,
      margin: checkPositive('radius', radius),
      tint: checkVector('color', color),
      material: material ?? host.shared(hemp),
      layers,
    });
    // The tube is built around the first point, so 32 bits are enough anywhere.
    const position = points.subarray(0, 3);
    const update = { mesh, points: new Float32Array(points.length), radius };
    host.onRender(({ time }) => {
      start.follow();
      end.follow();
      rope.advance(time, start, end);
      for (let i = 0; i < points.length; i++) update.points[i] = points[i] - points[i % 3];
      mesh.set({ position, bounds: boundsOf(points) });
      host.update(update);
    });
    return {
      attach(ends) {
        host.checkOpen();
        if (host.isRemoved)
          throw new RenderpipeError(
            'RP_STALE_HANDLE',
            'this cable was removed from its scene, so it cannot be used any more.',
          );
        endKeys.check(ends, 'attach()');
        const first = ends.start && host.anchor(ends.start, 'start');
        const last = ends.end && host.anchor(ends.end, 'end');
        if (first !== undefined) start.anchor = first;
        if (last !== undefined) end.anchor = last;
      },
      points: () => points.slice(),
    };
  },
});
