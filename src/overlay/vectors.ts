/** A list of groups of four floats, as a shader's `vec4f`, that grows as needed. */
export class Vectors {
  count = 0;
  private floats = new Float32Array(1024);

  /** A view, which the next change spoils. */
  get values(): Float32Array {
    return this.floats.subarray(0, this.count * 4);
  }

  push(x: number, y: number, z: number, w: number): void {
    const at = this.count++ * 4;
    if (at === this.floats.length) {
      const grown = new Float32Array(at * 2);
      grown.set(this.floats);
      this.floats = grown;
    }
    const { floats } = this;
    floats[at] = x;
    floats[at + 1] = y;
    floats[at + 2] = z;
    floats[at + 3] = w;
  }
}
