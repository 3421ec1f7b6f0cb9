// Describes a model. It is read as the loader reads it, but no image is decoded and no tangents are made.
import { placedCamerasOf } from '../../model/index.js';
import { bytesOfView } from '../buffers.js';
import { isSupported, openContainer } from '../container.js';
import { ModelFault } from '../faults.js';
import type { ModelFiles } from '../files.js';
import { readContents } from '../import.js';
import { Warnings } from '../warnings.js';
import type { ModelInfo, TextureSummary } from './api.js';
import { countDrawn } from './count-drawn.js';
import { restBoundsOf } from './rest-bounds.js';

/** The first byte tells the supported formats apart. */
const IMAGE_FORMATS: Record<number, TextureSummary['format']> = {
  137: 'png',
  255: 'jpeg',
  82: 'webp',
  171: 'ktx2',
};

/** The shortest number that is the same 32-bit float, so that a clip of 0.7 s does not last 0.699999988. */
function tidy(value: number): number {
  const short = Number(value.toPrecision(7)) + 0;
  return Math.fround(short) === Math.fround(value) ? short : value;
}

export async function describeModel(name: string, bytes: Uint8Array, files: ModelFiles): Promise<ModelInfo> {
  const warnings = new Warnings();
  // A model that cannot be drawn for want of an extension is one that people most want to know about.
  let refusal: ModelFault | undefined;
  try {
    const container = openContainer(bytes, warnings, (fault) => {
      refusal = fault;
    });
    const { gltf } = container;
    const { model, materials, buffers } = await readContents(name, container, files, warnings, {
      tangents: false,
    });
    const textures: TextureSummary[] = [];
    for (const [index, { name, width, height }] of model.images.entries()) {
      const { bufferView, uri = '' } = gltf.images[materials.images.sources[index]];
      const [first] =
        bufferView === undefined
          ? await files.readUri(uri, name)
          : bytesOfView(gltf, buffers, bufferView, name);
      textures.push({ name, format: IMAGE_FORMATS[first] ?? 'avif', width, height });
    }
    const bounds = restBoundsOf(model);
    const along = (measure: (axis: number) => number) =>
      [tidy(measure(0)), tidy(measure(1)), tidy(measure(2))] as const;
    const used = [...new Set([...gltf.extensionsUsed, ...gltf.extensionsRequired])];
    const { generator, copyright } = gltf.asset;
    return {
      name,
      ...(files.entry !== undefined && { entry: files.entry }),
      bytes: files.fileBytes,
      size: along((axis) => (bounds ? bounds.max[axis] - bounds.min[axis] : 0)),
      bounds: bounds && { min: along((axis) => bounds.min[axis]), max: along((axis) => bounds.max[axis]) },
      ...countDrawn(model),
      materials: materials.sources.map((source) => gltf.materials[source].name),
      textures,
      clips: model.clips.map(({ name, duration }) => ({ name, duration: tidy(duration) })),
      variants: model.variants ?? [],
      cameras: placedCamerasOf(model).map(({ name, camera }) => ({ name, kind: model.cameras[camera].kind })),
      extensions: {
        used,
        required: [...new Set(gltf.extensionsRequired)],
        unsupported: used.filter((extension) => !isSupported(extension)),
      },
      ...(generator !== '' && { generator }),
      ...(copyright !== '' && { copyright }),
      warnings: [...(refusal ? [`${refusal.code}: ${refusal.message}`] : []), ...model.warnings],
    };
  } catch (error) {
    // What looks like damage may be the work of that extension.
    throw error instanceof ModelFault && error.code === 'RP_BAD_MODEL' ? (refusal ?? error) : error;
  }
}
