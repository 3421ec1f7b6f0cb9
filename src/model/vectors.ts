/** x, y, z; or red, green, blue. */
export type Vector3 = readonly [number, number, number];
/** A quaternion as x, y, z, w; or red, green, blue, alpha. */
export type Vector4 = readonly [number, number, number, number];
