import type { Model, ModelMesh } from '../model.js';
import { Accessors } from './accessors.js';
import { readBuffers } from './buffers.js';
import { readClips } from './clips.js';
import { openContainer } from './container.js';
import { decodeAccessors } from './decode.js';
import type { ModelFiles } from './files.js';
import { readHierarchy } from './hierarchy.js';
import { readImages } from './images.js';
import { Materials } from './materials.js';
import { checkGeometrySize, readMesh } from './meshes.js';
import { readCameras, readLights, readNodes } from './nodes.js';
import { checkRanges } from './ranges.js';
import { checkJoints, readSkin } from './skins.js';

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
  checkGeometrySize(gltf);
  const hierarchy = readHierarchy(gltf);

  const buffers = await readBuffers(container, files);
  const accessors = new Accessors(gltf, await decodeAccessors(gltf, buffers), warnings);
  const placed = readNodes(gltf, hierarchy, accessors, warnings);
  const skins = placed.skinSources.map((source) => readSkin(gltf, source, hierarchy, accessors));
  const materials = new Materials(gltf, warnings);
  const meshes: ModelMesh[] = [];
  for (const source of placed.meshSources) {
    meshes.push(await readMesh({ gltf, accessors, materials, warnings }, source));
  }
  checkJoints(gltf, placed, meshes);
  const clips = readClips(gltf, hierarchy, placed.nodes, accessors);
  const images = await readImages(gltf, materials.images.sources, buffers, files);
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
