import { image, map, model, primitive } from './models.js';

/** A row of pixels, each crossed by a point or a line without normals, and the linear light that each must show. */
export function glowingStrokes() {
  const glowing = { baseColor: [0.25, 0, 0.125, 1], emissive: [0.25, 0.5, 0] };
  const cases = [
    [glowing, [0.5, 0.5, 0.125]],
    [{ ...glowing, emissiveMap: map(0) }, [0.25, 0.25, 0.125]],
    [{ ...glowing, emissiveMap: map(0), unlit: true }, [0.25, 0, 0.125]],
  ];
  const primitives = cases.flatMap((_, material) => [
    primitive({ material, topology: 'point-list', positions: [[2 * material + 0.5, 0.5, 0]] }),
    primitive({ material, topology: 'line-list', positions: [-1, 2].map((y) => [2 * material + 1.5, y, 0]) }),
  ]);
  const images = [image([[[0, 188 / 255, 1, 1]]])];
  return {
    strokes: model({ meshes: [primitives], materials: cases.map(([material]) => material), images }),
    expected: cases.flatMap(([, light]) => [light, light]),
  };
}
