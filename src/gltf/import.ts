import type { Model, ModelMesh } from '../model/model.js';
import { Accessors } from './accessors.js';
import { readBuffers } from './buffers.js';
import { readClips } from './clips.js';
import { openContainer } from './container.js';
import { DracoStreams } from './draco.js';
import type { ModelFiles } from './files.js';
import { readHierarchy } from './hierarchy.js';
import { readImages } from './images.js';
import { Allowance, EXPANSION, type Expansion } from './limits.js';
import { Materials } from './materials.js';
import { readMesh } from './meshes.js';
import { readCameras, readLights, readNodes } from './nodes.js';
import { checkRanges } from './ranges.js';
import { checkBacking, measureGeometry, measurePlacements } from './sizes.js';
import { checkJoints, readSkin } from './skins.js';
import { Views } from './views.js';

export async function importModel(
  name: string,
  bytes: Uint8Array,
  files: ModelFiles,
  plainMaterials: boolean,
): Promise<Model> {
  // All that the JSON alone can show is checked first, before another file is read or anything unpacked.
  const warnings = new Set<string>();
  const container = openContainer(bytes, plainMaterials, warnings);
  const { gltf } = container;
  checkRanges(gltf);
  const geometryBytes = measureGeometry(gltf);
  checkBacking(gltf);
  const hierarchy = readHierarchy(gltf);

  const buffers = await readBuffers(container, files);
  const views = await Views.open(gltf, buffers);
  const storedBytes = () => bytes.length + files.bytesRead;
  const allow = (expansion: Expansion, what: string) =>
    Allowance.backedBy(storedBytes(), expansion, `the size in bytes of ${what}`);
  allow(EXPANSION.geometry, 'all unpacked geometry').spend(geometryBytes);

  const accessors = new Accessors(
    gltf,
    views,
    allow(EXPANSION.zeros, 'all zeros that accessors leave out'),
    warnings,
  );
  const placed = readNodes(gltf, hierarchy, accessors, warnings);
  const skins = placed.skinSources.map((source) => readSkin(gltf, source, hierarchy, accessors));
  const clips = readClips(gltf, hierarchy, placed.nodes, accessors);

  // Meshes come last, because Draco adds accessors that no index in the JSON may reach.
  const draco = new DracoStreams(
    gltf,
    buffers,
    accessors,
    allow(EXPANSION.dracoGeometry, 'all unpacked Draco data'),
  );
  const splits = allow(EXPANSION.dracoGeometry, 'all vertices split for tangents');
  const materials = new Materials(gltf, warnings);
  const meshes: ModelMesh[] = [];
  for (const source of placed.meshSources) {
    meshes.push(await readMesh({ gltf, accessors, draco, splits, materials, warnings }, source));
  }
  draco.checkCounts();
  checkJoints(gltf, placed, meshes);
  allow(EXPANSION.placements, 'all that its nodes draw').spend(measurePlacements(placed.nodes, meshes));
  const images = await readImages(gltf, materials.images.sources, buffers, files, storedBytes);
  if (meshes.every(({ primitives }) => primitives.length === 0))
    warnings.add('the scene has nothing to draw.');

  return {
    name,
    files: await files.pathsOnDisk([...gltf.buffers, ...gltf.images].map(({ uri }) => uri)),
    nodes: placed.nodes,
    meshes,
    materials: materials.list,
    images,
    skins,
    clips,
    lights: readLights(gltf),
    cameras: readCameras(gltf),
    warnings: [...warnings],
  };
}
