import type { Reflected, Traits } from '../../protocol.js';

/** Gives a camera the renderer's clip space and depth direction, as a plain renderer does before it draws. */
export function adaptCamera(camera: Reflected, { coordinateSystem, reversedDepth }: Traits): void {
  if (camera.coordinateSystem === coordinateSystem && (camera.reversedDepth || !reversedDepth)) return;
  camera.coordinateSystem = coordinateSystem;
  camera._reversedDepth ||= reversedDepth;
  camera.updateProjectionMatrix?.();
}
