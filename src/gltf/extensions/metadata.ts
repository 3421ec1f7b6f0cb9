// Extensions that say something about a model, or give it sound or physics, and leave its picture as it is.
const METADATA = [
  // Descriptions of the model and its parts.
  /^KHR_xmp(_json_ld)?$/,
  /^\w+_metadata$/,
  /^EXT_(mesh_features|instance_features|mesh_manifold)$/,
  /^(AGI_articulations|GRIFFEL_bim_data|KITTYCAD_boundary_representation)$/,
  // Hints for editors.
  /^(FB_ngon_encoding|GODOT_single_root)$/,
  // Sound, physics and interaction.
  /^(KHR|MPEG|MSFT|OMI)_audio(_\w+)?$/,
  /^(KHR|MSFT|OMI)_physics_\w+$/,
  /^(KHR_(collision|implicit)_shapes|MAXAR_collision_geometry)$/,
  /^KHR_node_(hoverability|selectability)$/,
  /^OMI_(collider|link|personality|seat|spawn_point|vehicle_\w+)$/,
];

export function isMetadata(extension: string): boolean {
  return METADATA.some((pattern) => pattern.test(extension));
}
