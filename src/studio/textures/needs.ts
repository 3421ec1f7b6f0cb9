// Finds the finest mip level of each image that some shots sample.
import { setImmediate } from 'node:timers/promises';
import { type ModelImage, type ModelPrimitive, memoize, UV_NAMES } from '../../model/index.js';
import type { AddedModel } from '../../scene/game/scene-model.js';
import { MAX_BOUND_TEXTURES } from '../../scene/materials/texture-slots.js';
import { centreOf } from '../boxes.js';
import type { Need } from './chains.js';
import { Footprints, type Mapping, ViewedSurface } from './footprints.js';
import { type MapUse, mapUseFinder, type Showing } from './map-uses.js';
import { type Lens, lensOf, type Shot, sampleShots } from './shots.js';

/** In levels: for devices that approximate rho and its logarithm, and for what lies between the shots of a sample. */
const MARGIN = { device: 0.1, sample: 0.5 };
/** In triangles: the most to measure before the shots are sampled, what a part and a shot add, and the most without a pause. */
const WORK = { most: 2 ** 23, part: 32, shot: 512, stretch: 2 ** 19 };
const LEAST_SHOTS = 8;
/** A level whose sides were rounded down by more than this would change which levels after it are sampled. */
const MOST_ROUNDING = 1 / 64;

/** One image in one colour space. */
export interface ImageNeed extends Need {
  readonly image: ModelImage;
  level: number;
  hasMips: boolean;
  /** What `level` would be if all of its samplers had mips. */
  resolvedLevel: number;
}

/** The last level that can stand for the whole image. */
function coarsestLevelOf({ width, height }: ModelImage): number {
  const keeps = (side: number, level: number): boolean => side % 2 ** level <= side * MOST_ROUNDING;
  let level = 0;
  while (keeps(width, level + 1) && keeps(height, level + 1)) level++;
  return level;
}

/** Points and lines have no area to measure, and morphed UVs are not at hand. */
const isMeasurable = ({ topology, targets }: ModelPrimitive, { uvSet }: Mapping): boolean =>
  topology === 'triangle-list' && !targets.some((target) => target[UV_NAMES[uvSet]]);

const hasMips = ({ map }: MapUse): boolean => map.sampler?.mipmapFilter !== 'none';

class Survey {
  readonly needs: ImageNeed[] = [];
  private readonly added: AddedModel;
  private readonly usesOf: (primitive: ModelPrimitive) => readonly MapUse[];
  private readonly viewed = new ViewedSurface();
  /** The maps of each material that is shown. */
  private readonly materials = new Set<readonly MapUse[]>();
  private readonly measured = new Set<ImageNeed>();
  private readonly needsOf = memoize((_image: ModelImage): ImageNeed[] => []);

  constructor(added: AddedModel, showing: Showing) {
    this.added = added;
    this.usesOf = mapUseFinder(added.model, showing);
    for (const primitive of added.model.meshes.flatMap(({ primitives }) => primitives))
      this.materials.add(this.usesOf(primitive));
    for (const use of [...this.materials].flat()) this.needOf(use).hasMips ||= hasMips(use);
  }

  /** Whether further shots can change nothing. */
  get isSettled(): boolean {
    return this.needs.every(({ level }) => level === 0);
  }

  measure({ clip, time }: Shot, lens: Lens, margin: number): void {
    const { viewed } = this;
    const byMaterial = new Map<readonly MapUse[], Map<Mapping, Footprints>>();
    this.added.visitSurfaces(clip, time, (surface) => {
      const { primitive } = surface;
      const uses = this.usesOf(primitive);
      if (!byMaterial.has(uses)) {
        const open = uses.filter((use) => this.needOf(use).level > 0);
        byMaterial.set(uses, new Map(open.map(({ mapping }) => [mapping, new Footprints()])));
      }
      const byMapping = byMaterial.get(uses) as Map<Mapping, Footprints>;
      if (byMapping.size > 0) viewed.place(surface, lens);
      for (const [mapping, footprints] of byMapping) {
        if (!isMeasurable(primitive, mapping)) footprints.addUnknown();
        else viewed.measure(primitive.indices, primitive.uvs[mapping.uvSet], mapping, lens, footprints);
      }
    });

    const byNeed = new Map<ImageNeed, Footprints>();
    for (const [uses, byMapping] of byMaterial) {
      for (const use of uses) {
        const [need, footprints] = [this.needOf(use), byMapping.get(use.mapping)];
        if (!byNeed.has(need)) byNeed.set(need, new Footprints());
        if (footprints) byNeed.get(need)?.add(footprints);
      }
    }
    for (const [need, footprints] of byNeed) {
      const { width, height } = need.image;
      need.level = footprints.levelFor(Math.log2(Math.max(width, height)) - margin, need.level);
      if (footprints.pixels.some((count) => count > 0)) this.measured.add(need);
    }
  }

  /** After a sample of the shots: what was in none of them may be large in another. */
  keepUnmeasured(): void {
    for (const need of this.needs) if (!this.measured.has(need)) need.level = 0;
  }

  /** A sampler without mips reads the top level however small the map is drawn. */
  keepUnmipped(): void {
    for (const need of this.needs) need.resolvedLevel = need.level;
    for (const use of [...this.materials].flat()) if (!hasMips(use)) this.needOf(use).level = 0;
  }

  /** Maps that share an array are stretched to the largest of them, so they must keep their proportions. */
  levelArrays(): void {
    for (const uses of this.materials) {
      if (uses.length <= MAX_BOUND_TEXTURES) continue;
      const needs = uses.map((use) => this.needOf(use));
      const least = Math.min(...needs.map(({ level }) => level));
      for (const need of needs) need.level = least;
    }
  }

  private needOf({ image, isSrgb }: MapUse): ImageNeed {
    const known = this.needsOf(image);
    if (known[+isSrgb] === undefined) {
      known[+isSrgb] = { image, isSrgb, level: coarsestLevelOf(image), hasMips: false, resolvedLevel: 0 };
      this.needs.push(known[+isSrgb]);
    }
    return known[+isSrgb];
  }
}

function workOfShot({ model: { nodes, meshes } }: AddedModel): number {
  const workOfMesh = meshes.map(({ primitives }) =>
    primitives.reduce((sum, { indices }) => sum + WORK.part + indices.length / 3, 0),
  );
  return nodes.reduce(
    (sum, { mesh, instances }) =>
      mesh === undefined ? sum : sum + (workOfMesh[mesh] * (instances?.length ?? 16)) / 16,
    WORK.shot,
  );
}

/** A need for each deferred image of the materials that are shown, also for one that is out of sight. */
export async function findNeeds(
  added: AddedModel,
  shots: readonly Shot[],
  showing: Showing,
  signal: AbortSignal,
): Promise<readonly ImageNeed[]> {
  const survey = new Survey(added, showing);
  if (survey.isSettled) return survey.needs;
  const bounds = added.bounds();
  const work = workOfShot(added);
  const most = Math.max(Math.floor(WORK.most / work), LEAST_SHOTS);
  const isSampled = shots.length > most;
  const chosen = isSampled ? sampleShots(shots, most, bounds ? centreOf(bounds) : [0, 0, 0]) : shots;
  const shotsInStretch = Math.ceil(WORK.stretch / work);
  for (let index = 0; index < chosen.length && !survey.isSettled; index++) {
    if (index > 0 && index % shotsInStretch === 0) await setImmediate();
    signal.throwIfAborted();
    survey.measure(
      chosen[index],
      lensOf(chosen[index], bounds),
      MARGIN.device + (isSampled ? MARGIN.sample : 0),
    );
  }
  if (isSampled || shots.length === 0) survey.keepUnmeasured();
  survey.keepUnmipped();
  survey.levelArrays();
  return survey.needs;
}
