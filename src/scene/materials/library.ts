// What the materials and textures of one scene share on the game thread.
import {
  type BindGroupEntry,
  type BindGroupHandle,
  type BindGroupLayoutEntry,
  type BindGroupLayoutHandle,
  type BufferHandle,
  BufferUsage,
  device,
  enqueue,
  requireSyncPoint,
  type SamplerHandle,
  ShaderStage,
  type TextureHandle,
} from '../../core.js';
import { DEFAULT_SAMPLER, type ModelSampler, memoize } from '../../model/index.js';
import type { SceneLink } from '../game/scene-link.js';
import { IdPool } from '../ids.js';
import { ALPHA_RULE_BYTES, alphaRules } from './alpha.js';
import { addProgram } from './commands.js';
import type { DefinedMaterial } from './define.js';
import { makeProgram } from './make-program.js';
import { MaterialBinding, type Program } from './program.js';
import { type AddedTexture, createWhiteTexture, handleOf, type TextureSet } from './texture.js';
import type { TextureArrays } from './texture-arrays.js';
import { MAX_BOUND_TEXTURES, ownPlace, shareSlots, withFewerSamplers } from './texture-slots.js';

interface KnownProgram {
  readonly id: number;
  readonly layout: BindGroupLayoutHandle;
  /** Its JSON, until the render thread is sure to get it. */
  unsent: string | undefined;
}

/** What a material's bind group is made of. */
export interface Bindings {
  readonly label: string;
  readonly definition: DefinedMaterial;
  readonly stored: Omit<BindGroupEntry, 'binding'>;
  readonly textures: TextureSet['bound'];
  readonly switches: ReadonlySet<string>;
  readonly arrays: TextureArrays;
  readonly overrides?: { readonly record: Program['overrides']; readonly buffer: BufferHandle } | undefined;
}

/** Values that the game thread has, and the device needs. */
export interface Uploads {
  /** With `all`, not only those that have changed. */
  send(all: boolean): void;
}

/** Whether the commands sent now may never run, as when a model is added in a transaction. */
function mayBeDropped(): boolean {
  try {
    requireSyncPoint('');
    return false;
  } catch {
    return true;
  }
}

function createSampler({ mipmapFilter, ...filters }: ModelSampler): SamplerHandle {
  if (mipmapFilter !== 'none') return device.createSampler({ label: 'material', ...filters, mipmapFilter });
  // Above 0, so that minification is still told from magnification.
  return device.createSampler({ label: 'material', ...filters, mipmapFilter: 'nearest', lodMaxClamp: 0.25 });
}

function createLayout({ name, textures, overrides }: Program): BindGroupLayoutHandle {
  const visibility = ShaderStage.VERTEX | ShaderStage.FRAGMENT;
  const entries: BindGroupLayoutEntry[] = [
    { binding: MaterialBinding.stored, visibility, buffer: {} },
    { binding: MaterialBinding.alpha, visibility, buffer: { hasDynamicOffset: true } },
  ];
  if (overrides.words > 0)
    entries.push({ binding: MaterialBinding.overrides, visibility, buffer: { type: 'read-only-storage' } });
  for (const { place } of textures) {
    if (place === undefined) continue;
    const viewDimension = place.layer === undefined ? '2d' : '2d-array';
    entries.push({ binding: place.texture, visibility, texture: { viewDimension } });
    entries.push({ binding: place.sampler, visibility, sampler: {} });
  }
  const distinct = new Map(entries.map((entry) => [entry.binding, entry]));
  return device.createBindGroupLayout({ label: name, entries: [...distinct.values()] });
}

export class MaterialLibrary {
  readonly link: SceneLink;
  /** Of the render thread's materials. */
  readonly ids = new IdPool();
  /** Those that are not freed yet. */
  readonly materials = new Set<{ remove(): void }>();
  readonly textures = new Set<AddedTexture>();
  /** The materials that move vertices, and how far. */
  readonly displacements = new Map<object, number>();
  /** Goes up whenever values, texels or vertices are sent. */
  revision = 0;

  private readonly changed = new Set<Uploads>();
  /** A failed frame may have lost any upload, so these are all sent again when the scene is renewed. */
  private readonly everChanged = new Set<Uploads>();
  private renewals = 0;
  private programCount = 0;
  private readonly programs = memoize((_: DefinedMaterial) => new Map<string, Program>());
  private readonly withTextures = memoize((program: Program) =>
    memoize((json: string): Program => ({ ...program, textures: JSON.parse(json) })),
  );
  private readonly known = memoize(
    (program: Program): KnownProgram => ({
      layout: this.link.owned.keep(createLayout(program)),
      id: this.programCount++,
      unsent: JSON.stringify(program),
    }),
  );
  private readonly samplerKinds = new Map<SamplerHandle, ModelSampler>();
  private readonly samplers = memoize((json: string) => {
    const kind: ModelSampler = JSON.parse(json);
    const sampler = this.link.owned.keep(createSampler(kind));
    this.samplerKinds.set(sampler, kind);
    return sampler;
  });
  private alphaRules: BufferHandle | undefined;
  private white: TextureHandle | undefined;

  constructor(link: SceneLink) {
    this.link = link;
  }

  /** How much further than their boxes the scene's meshes may reach. */
  get margin(): number {
    let margin = 0;
    for (const displacement of this.displacements.values()) margin = Math.max(margin, displacement);
    return margin;
  }

  samplerFor(given: Partial<ModelSampler>): SamplerHandle {
    const keys = Object.keys(DEFAULT_SAMPLER) as (keyof ModelSampler)[];
    return this.samplers(
      JSON.stringify(Object.fromEntries(keys.map((key) => [key, given[key] ?? DEFAULT_SAMPLER[key]]))),
    );
  }

  /** The caller owns the group. */
  bind(bindings: Bindings): { program: number; group: BindGroupHandle } {
    const { label, stored, overrides } = bindings;
    const entries: BindGroupEntry[] = [
      { binding: MaterialBinding.stored, ...stored },
      { binding: MaterialBinding.alpha, buffer: this.alphaRuleBuffer(), size: ALPHA_RULE_BYTES },
    ];
    if (overrides) entries.push({ binding: MaterialBinding.overrides, buffer: overrides.buffer });
    const { id, layout } = this.register(this.bindTextures(this.programFor(bindings), bindings, entries));
    return { program: id, group: device.createBindGroup({ label, layout, entries }) };
  }

  whiteTexture(): TextureHandle {
    if (this.white === undefined || device.hasFailed(this.white))
      this.white = this.link.owned.keep(createWhiteTexture());
    return this.white;
  }

  markChanged(uploads: Uploads): void {
    this.changed.add(uploads);
    this.everChanged.add(uploads);
  }

  forget(uploads: Uploads): void {
    this.changed.delete(uploads);
    this.everChanged.delete(uploads);
  }

  /** If it throws, the next call sends the rest. */
  send(): void {
    const { renewals } = this.link;
    const all = renewals !== this.renewals;
    if (all || this.changed.size > 0) this.revision++;
    for (const uploads of all ? this.everChanged : this.changed) uploads.send(all);
    this.changed.clear();
    this.renewals = renewals;
  }

  /** Call it once the scene's models, components and passes are gone. */
  release(): void {
    for (const material of this.materials) material.remove();
    for (const texture of this.textures) texture.remove();
  }

  /** For a runtime that has closed, and so freed everything. */
  abandon(): void {
    this.materials.clear();
    this.textures.clear();
  }

  private programFor({ definition, textures, switches, overrides }: Bindings): Program {
    const present = [...definition.textures.filter((name) => textures.has(name)), ...[...switches].sort()];
    const key = `${present} / ${overrides?.record.fields.map(({ name }) => name) ?? ''}`;
    const programs = this.programs(definition);
    if (!programs.has(key)) programs.set(key, makeProgram(definition, present, overrides?.record));
    return programs.get(key) as Program;
  }

  /** Adds the entries of the textures. Returns the program that reads them there. */
  private bindTextures(program: Program, bindings: Bindings, entries: BindGroupEntry[]): Program {
    const bound = program.textures.filter(({ place }) => place);
    const wanted = bound.map(({ name, isPinned }) => {
      const texture = bindings.textures.get(name) ?? this.whiteTexture();
      return {
        texture,
        isPinned,
        sampler: typeof texture === 'number' ? this.samplerFor({}) : texture.sampler,
      };
    });
    if (wanted.length <= MAX_BOUND_TEXTURES) {
      for (const [index, { texture, sampler }] of wanted.entries()) {
        const place = ownPlace(index);
        entries.push(
          { binding: place.texture, texture: handleOf(texture) },
          { binding: place.sampler, sampler },
        );
      }
      return program;
    }
    const { label, arrays } = bindings;
    const { places, textures, samplers } = shareSlots(
      label,
      withFewerSamplers(wanted, (sampler, change) =>
        this.samplerFor({ ...this.samplerKinds.get(sampler), ...change }),
      ),
    );
    for (const [binding, sampler] of samplers) entries.push({ binding, sampler });
    for (const [binding, layers] of textures) {
      const texture =
        layers.length > 1 ? arrays.handleFor(label, layers as AddedTexture[]) : handleOf(layers[0]);
      entries.push({ binding, texture });
    }
    const placed = program.textures.map((texture) => ({ ...texture, place: places[bound.indexOf(texture)] }));
    return this.withTextures(program)(JSON.stringify(placed));
  }

  /** Makes sure that the render thread gets the program. */
  private register(program: Program): KnownProgram {
    const { link } = this;
    const known = this.known(program);
    if (known.unsent === undefined) return known;
    enqueue(addProgram, { scene: link.id, program: known.id, json: known.unsent, layout: known.layout });
    if (!mayBeDropped()) known.unsent = undefined;
    return known;
  }

  private alphaRuleBuffer(): BufferHandle {
    if (this.alphaRules === undefined || device.hasFailed(this.alphaRules)) {
      const descriptor = { label: 'alpha rules', usage: BufferUsage.UNIFORM, contents: alphaRules() };
      this.alphaRules = this.link.owned.keep(device.createBuffer(descriptor));
    }
    return this.alphaRules;
  }
}
