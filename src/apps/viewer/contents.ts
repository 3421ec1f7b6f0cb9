// What the viewer can show, and what it shows now. This outlasts a session.
import type { EnvironmentImage, Model, ModelInfo } from '../../scene/index.js';
import type { ScenePlan } from '../setup/api.js';
import { planScene } from '../setup/scene-plan.js';
import type { ViewerFlags } from './manifest.js';

/** A file that is read only when it is chosen. */
export interface Source<Loaded> {
  readonly label: string;
  /** For `renderpipe render`: the file, and within a zip its entry. */
  readonly path: string;
  readonly entry?: string;
  load(): Promise<Loaded>;
}

export interface LoadedModel {
  readonly model: Model;
  readonly info: ModelInfo;
  /** The `--root` that `render` needs to read its files. */
  readonly root?: string;
}

export type ModelSource = Source<LoadedModel>;
export type PanoramaSource = Source<EnvironmentImage>;

export interface Sources {
  readonly models: readonly ModelSource[];
  readonly panoramas: readonly PanoramaSource[];
}

export interface Contents {
  /** None for the demo. */
  readonly models: readonly (LoadedModel & { readonly source: ModelSource })[];
  readonly panorama: { readonly source: PanoramaSource; readonly image: EnvironmentImage } | undefined;
  readonly flags: ViewerFlags;
}

/** One at a time, since decoding takes many times the memory of a file. */
export async function loadModels(sources: readonly ModelSource[]): Promise<Contents['models']> {
  const models = [];
  for (const source of sources) models.push({ source, ...(await source.load()) });
  return models;
}

export async function loadPanorama(source: PanoramaSource | undefined): Promise<Contents['panorama']> {
  return source && { source, image: await source.load() };
}

/** The flags that hold for any model, and so stay when the user opens another. */
export function lookFlagsOf(flags: ViewerFlags): ViewerFlags {
  const { animation, variant, copies, eye, target, fov, halfHeight, camera, ...look } = flags;
  return { ...look, time: 0 };
}

export function planContents({ models, panorama, flags }: Contents): Promise<ScenePlan> {
  return planScene(
    models.map(({ model }) => model),
    flags,
    panorama?.image,
  );
}
