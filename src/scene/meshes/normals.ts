/** Fills `normals` with the mean normal of the triangles at each vertex, weighted by their areas. */
export function smoothNormals(positions: Float32Array, indices: Uint32Array, normals: Float32Array): void {
  normals.fill(0);
  for (let at = 0; at < indices.length; at += 3) {
    const a = indices[at] * 3;
    const b = indices[at + 1] * 3;
    const c = indices[at + 2] * 3;
    for (let axis = 0; axis < 3; axis++) {
      const u = axis === 2 ? 0 : axis + 1;
      const v = axis === 0 ? 2 : axis - 1;
      const cross =
        (positions[b + u] - positions[a + u]) * (positions[c + v] - positions[a + v]) -
        (positions[b + v] - positions[a + v]) * (positions[c + u] - positions[a + u]);
      normals[a + axis] += cross;
      normals[b + axis] += cross;
      normals[c + axis] += cross;
    }
  }
  for (let at = 0; at < normals.length; at += 3) {
    const length = Math.sqrt(normals[at] ** 2 + normals[at + 1] ** 2 + normals[at + 2] ** 2);
    // A shader would make a zero normal not a number.
    if (length === 0) normals[at + 1] = 1;
    else for (let axis = 0; axis < 3; axis++) normals[at + axis] /= length;
  }
}
