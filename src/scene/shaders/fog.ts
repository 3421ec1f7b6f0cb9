export const fogWgsl = /* wgsl */ `
// Fog is transparency: the last pass puts the background behind it.
fn fogTransmittance(position: vec3f) -> f32 {
  return 1.0 - smoothstep(0.0, 1.0, length(position) * frame.fogAndLights.x + frame.fogAndLights.y);
}
`;
