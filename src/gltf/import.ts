// The steps of loading a model, in order. Each has a file of its own beside this one.
import type { Model, ModelMesh } from '../model/index.js';
import { Accessors } from './accessors.js';
import { BufferViews } from './buffer-views.js';
import { readBuffers } from './buffers.js';
import { readClips, withModelMaterials } from './clips.js';
import { type Container, openContainer } from './container.js';
import { checkDeclaredElements, DrawnElements } from './drawn-elements.js';
import { DracoStreams } from './extensions/draco-mesh-compression.js';
import { readLights } from './extensions/lights-punctual.js';
import { readVariantNames } from './extensions/materials-variants.js';
import type { ModelFiles } from './files.js';
import { readHierarchy } from './hierarchy.js';
import { openImages } from './images.js';
import { Budget, EXPANSION, type Expansion } from './limits.js';
import { Materials } from './materials.js';
import { readMesh } from './meshes.js';
import { readCameras, readNodes } from './nodes.js';
import { checkRanges } from './ranges.js';
import { checkBacking, measureGeometry, measureNodeMemory } from './sizes.js';
import { checkJoints, readSkin } from './skins.js';
import { Warnings } from './warnings.js';

export async function importModel(name: string, bytes: Uint8Array, files: ModelFiles): Promise<Model> {
  const warnings = new Warnings();
  const container = openContainer(bytes, warnings);
  return (await readContents(name, container, files, warnings, { tangents: true })).model;
}

/** The model, and what leads from it back to the file's parts. `tangents` says whether missing ones are made. */
export async function readContents(
  name: string,
  { gltf, binary }: Container,
  files: ModelFiles,
  warnings: Warnings,
  { tangents }: { tangents: boolean },
): Promise<{ model: Model; materials: Materials; buffers: Uint8Array[] }> {
  // All that the JSON alone can show is checked first, before another file is read or anything unpacked.
  checkRanges(gltf);
  const geometryBytes = measureGeometry(gltf);
  checkBacking(gltf);
  const hierarchy = readHierarchy(gltf);
  checkDeclaredElements(gltf, hierarchy, files.limits);

  const buffers = await readBuffers(gltf, binary, files);
  const views = await BufferViews.open(gltf, buffers);
  const budgetFor = (expansion: Expansion, what: string) =>
    Budget.backedBy(files.storedBytes, expansion, `the size in bytes of ${what}`);
  budgetFor(EXPANSION.geometry, 'all unpacked geometry').spend(geometryBytes);

  const accessors = new Accessors(
    gltf,
    views,
    budgetFor(EXPANSION.zeros, 'all zeros that accessors leave out'),
    warnings,
  );
  const scene = readNodes(gltf, hierarchy, accessors, warnings);
  const skins = scene.skinSources.map((source) => readSkin(gltf, source, hierarchy, accessors));
  const materials = new Materials(gltf, warnings);
  const copies = budgetFor(EXPANSION.tables, 'all channels that pointers are expanded to');
  const clips = readClips({ gltf, hierarchy, nodes: scene.nodes, accessors, materials, copies, warnings });

  // Meshes come last, because Draco adds accessors that no index in the JSON may reach.
  const draco = new DracoStreams(
    gltf,
    buffers,
    accessors,
    budgetFor(EXPANSION.dracoGeometry, 'all unpacked Draco data'),
  );
  const splits = tangents ? budgetFor(EXPANSION.dracoGeometry, 'all vertices split for tangents') : undefined;
  const variantTables = budgetFor(EXPANSION.tables, "all primitives' lists of variants");
  const drawn = new DrawnElements(gltf, hierarchy, files.limits);
  const meshes: ModelMesh[] = [];
  for (const source of scene.meshSources) {
    meshes.push(
      await readMesh({ gltf, accessors, draco, drawn, splits, variantTables, materials, warnings }, source),
    );
  }
  draco.checkCounts();
  checkJoints(gltf, scene, meshes);
  budgetFor(EXPANSION.placements, 'all that its nodes draw').spend(measureNodeMemory(scene.nodes, meshes));
  const images = await openImages(
    name,
    gltf,
    materials.images.sources,
    materials.mipmapped,
    buffers,
    files,
    () => files.storedBytes,
  );
  if (meshes.every(({ primitives }) => primitives.length === 0))
    warnings.add('RP_NOTHING_TO_DRAW', 'the scene has nothing to draw.');
  const variants = readVariantNames(gltf);

  const model: Model = {
    name,
    files: await files.pathsOnDisk([...gltf.buffers, ...gltf.images].map(({ uri }) => uri)),
    nodes: scene.nodes,
    meshes,
    materials: materials.used,
    ...(variants.length > 0 && { variants }),
    images,
    skins,
    clips: clips.map((clip) => withModelMaterials(clip, materials, copies)),
    lights: readLights(gltf),
    cameras: readCameras(gltf),
    warnings: warnings.list(),
  };
  return { model, materials, buffers };
}
