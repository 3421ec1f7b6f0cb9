// Extensions that say something about a model, or give it sound or physics, and leave its picture as it is.
const METADATA = [
  /^KHR_xmp(_json_ld)?$/,
  /^(EXT|3DTILES)_(structural_metadata|feature_metadata|mesh_features|instance_features)$/,
  /^KHR_(audio|audio_emitter|collision_shapes|implicit_shapes|physics_rigid_bodies|rigid_bodies)$/,
  /^KHR_node_(hoverability|selectability)$/,
  /^AGI_stk_metadata$/,
  /^EXT_mesh_manifold$/,
  /^MSFT_(audio_emitter|collision_primitives|rigid_bodies)$/,
  /^OMI_(audio_emitter|collider|link|personality|physics_\w+|seat|spawn_point)$/,
  /^GODOT_single_root$/,
];

export function isMetadata(extension: string): boolean {
  return METADATA.some((pattern) => pattern.test(extension));
}
