import { t } from 'renderpipe';
import { boundsOf, componentMesh, defineComponent, writeVertices } from 'renderpipe/scene';

/** A ribbon through the places where an anchor was in the latest renders. It faces the camera, and tapers. */
export const trail = defineComponent({
  name: 'Trail',
  options: { from: 'anchor', length: t.u32, width: t.f32, color: t.vec3, material: 'material' },
  defaults: { length: 120, width: 0.2, color: [1, 1, 1] },

  // On the game thread.
  create(host, { from, length, width, color, material }) {
    const head = host.anchor(from);
    const points = Float32Array.from({ length: (length + 1) * 3 }, (_, i) => head.position[i % 3]);
    const indices = Array.from({ length }, (_, i) =>
      [0, 1, 2, 2, 1, 3].map((corner) => 2 * i + corner),
    ).flat();
    const mesh = host.addMesh({
      vertexCount: (length + 1) * 2,
      indices,
      margin: width,
      tint: color,
      material,
    });
    host.onRender(({ eye }) => {
      head.follow();
      points.copyWithin(3, 0).set(head.position);
      mesh.set({ bounds: boundsOf(points) });
      host.update({ mesh, points, eye, width });
    });
  },

  // On the pipe Trail, beside the other pipes.
  update: {
    args: { mesh: componentMesh, points: t.float32Array, eye: t.vec3, width: t.f32 },
    run(_row, { mesh, points, eye, width }, rhi) {
      writeVertices(rhi, mesh, (vertices) => {
        for (let at = 0; at < points.length; at += 3) {
          const point = [...points.subarray(at, at + 3)];
          const newer = Math.max(at - 3, 0);
          const [x, y, z] = point.map((_, axis) => points[newer + 3 + axis] - points[newer + axis]);
          const [u, v, w] = point.map((value, axis) => eye[axis] - value);
          const side = [y * w - z * v, z * u - x * w, x * v - y * u];
          const half = ((width / 2) * (1 - at / points.length)) / (Math.hypot(...side) || 1);
          for (let axis = 0; axis < 3; axis++) {
            vertices[at * 2 + axis] = point[axis] - side[axis] * half;
            vertices[at * 2 + 3 + axis] = point[axis] + side[axis] * half;
          }
        }
      });
    },
  },
});
