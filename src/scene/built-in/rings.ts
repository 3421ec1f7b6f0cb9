/** Adds the outward triangles between two rings of `sides` vertices, which go counter-clockwise about the way from the first to the second. */
export function joinRings(indices: number[], first: number, second: number, sides: number): void {
  for (let side = 0; side < sides; side++) {
    const next = (side + 1) % sides;
    indices.push(first + side, first + next, second + next, first + side, second + next, second + side);
  }
}
