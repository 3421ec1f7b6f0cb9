// A material on the game thread. The render thread knows it under one id, and under a further one for each model that
// has instances with values of their own, since those need another bind group and other shaders.
import { type BufferHandle, BufferUsage, device, enqueue, quote, RenderpipeError } from '../../core.js';
import { refuse, stale } from '../game/checks.js';
import type { Instance, Material } from '../instance-api.js';
import { Owned } from '../owned.js';
import { Records } from '../records.js';
import type { MaterialOptions } from './api.js';
import { removeMaterial, setMaterial, writeParameters } from './commands.js';
import { ALPHA_CUTOFF_WORD, DefinedMaterial, givenOptions, optionKeys } from './define.js';
import type { MaterialLibrary, Uploads } from './library.js';
import { Overrides } from './overrides.js';
import { type Value, writeValue } from './parameters.js';
import { TextureSet, type TextureUser } from './texture.js';
import { TextureArrays } from './texture-arrays.js';

type Values = Readonly<Record<string, unknown>>;
type Options = Required<MaterialOptions>;

const DEFAULT_OPTIONS: Options = { alphaMode: 'opaque', alphaCutoff: 0.5, doubleSided: false, unlit: false };

/** A model or component that draws with a material. */
export interface MaterialUser {
  /** The instance's slot, if it is a live one of this model. */
  slotOf(instance: Instance): number | undefined;
  /** Called when the id that it should draw that material with has changed. */
  reassign(material: AddedMaterial): void;
}

interface Variant {
  readonly id: number;
  readonly overrides?: Overrides;
}

/** Checked values for a new material, and their words. */
export class MaterialValues extends Records {
  readonly definition: DefinedMaterial;
  readonly values: Record<string, Value>;
  readonly given: Values;
  options: Options;

  constructor(definition: DefinedMaterial, given: Values, options: MaterialOptions) {
    super(Math.ceil(definition.words / 4) * 4);
    optionKeys.check(options, "a material's options");
    this.definition = definition;
    this.given = given;
    this.values = {};
    this.options = { ...DEFAULT_OPTIONS, ...definition.options, ...givenOptions(options) };
    this.floats[ALPHA_CUTOFF_WORD] = this.options.alphaCutoff;
    this.write({
      ...definition.defaults,
      ...definition.checkValues(given, `the parameters of ${definition.owner}`),
    });
  }

  write(values: Readonly<Record<string, Value>>): void {
    for (const name in values) {
      const field = this.definition.fields.get(name);
      if (field) writeValue(this, field.at, field.type, values[name]);
    }
    Object.assign(this.values, values);
  }
}

export function checkDefinition(definition: unknown): DefinedMaterial {
  if (definition instanceof DefinedMaterial) return definition;
  return refuse(
    "a material's definition",
    definition,
    'what `defineMaterial` returned, or `standardMaterial`',
  );
}

export const PARAMETER_USAGE = BufferUsage.UNIFORM | BufferUsage.COPY_DST;

/** Where a material's words are on the device already. */
export interface Stored {
  readonly buffer: BufferHandle;
  readonly offset: number;
}

/** The standard material's alpha depends on these alone. */
const ALPHA_PARAMETERS = ['baseColor', 'baseColorMap'];

export class AddedMaterial implements Material, TextureUser, Uploads {
  readonly name: string;
  readonly definition: DefinedMaterial;
  readonly library: MaterialLibrary;
  readonly id: number;
  /** Goes up with each change that the clips which animate it must follow. */
  revision = 0;

  private readonly block: MaterialValues;
  private readonly stored: Stored;
  private readonly textures: TextureSet;
  private readonly arrays: TextureArrays;
  /** Those of its definition's that are on. */
  private switches: ReadonlySet<string>;
  private readonly users = new Map<MaterialUser, Variant>();
  private isRemoved = false;
  /** Whether its alpha is still what its model's was found to be. */
  private isAsLoaded: boolean;
  /** At least as far as any instance's own values move a vertex. */
  private instanceDisplacement = 0;

  constructor(
    library: MaterialLibrary,
    name: string,
    block: MaterialValues,
    stored: Stored,
    isAsLoaded: boolean,
  ) {
    const { definition } = block;
    this.name = name;
    this.definition = definition;
    this.library = library;
    this.block = block;
    this.stored = stored;
    this.isAsLoaded = isAsLoaded;
    this.textures = new TextureSet(library, this);
    this.arrays = new TextureArrays(library);
    this.switches = definition.switchedOn(new Set(), block.values);
    const textures = this.textures.with(definition.textures, block.given);
    const displacement = this.displacementWith({});
    this.id = library.ids.take();
    try {
      this.publish([{ id: this.id }], textures);
    } catch (error) {
      library.ids.giveBack(this.id);
      throw error;
    }
    this.textures.become(textures);
    this.displaceBy(displacement);
    device.retain(stored.buffer);
    library.materials.add(this);
  }

  static create(
    library: MaterialLibrary,
    definition: unknown,
    values: Values,
    options: MaterialOptions,
  ): AddedMaterial {
    const block = new MaterialValues(checkDefinition(definition), values, options);
    const { name } = block.definition;
    const buffer = device.createBuffer({ label: name, usage: PARAMETER_USAGE, contents: block.words });
    try {
      return new AddedMaterial(library, name, block, { buffer, offset: 0 }, false);
    } finally {
      device.release(buffer);
    }
  }

  get<Value>(name: string): Value {
    this.definition.keys.check({ [name]: true }, 'get()');
    const value = this.definition.fields.has(name)
      ? this.block.values[name]
      : (this.textures.bound.get(name) ?? null);
    return (Array.isArray(value) ? [...value] : value) as Value;
  }

  set(given: Values): void {
    this.checkChange();
    const { definition, library } = this;
    const values = definition.checkValues(given, `the parameters of ${definition.owner}`);
    const textures = this.textures.with(definition.textures, given);
    const displacement = this.displacementWith(values);
    const isMovedAnew = Object.keys(values).some((name) => definition.displacing.has(name));
    const instanceDisplacement = isMovedAnew
      ? this.instanceDisplacementWith(values)
      : this.instanceDisplacement;
    const changesAlpha = this.isAsLoaded && ALPHA_PARAMETERS.some((name) => given[name] !== undefined);
    if (changesAlpha) this.isAsLoaded = false;
    const switches = definition.switchedOn(this.switches, values);
    if (changesAlpha || textures !== this.textures.bound || switches !== this.switches) {
      this.publish(this.variants(), textures, switches);
      this.textures.become(textures);
    }
    this.block.write(values);
    this.revision++;
    this.instanceDisplacement = instanceDisplacement;
    this.displaceBy(displacement);
    library.markChanged(this);
  }

  setOptions(given: MaterialOptions): void {
    this.checkChange();
    optionKeys.check(given, 'setOptions()');
    const options = { ...this.block.options, ...givenOptions(given) };
    if (options.alphaMode !== this.block.options.alphaMode) this.isAsLoaded = false;
    this.publish(this.variants(), this.textures.bound, this.switches, options);
    this.block.options = options;
    this.revision++;
    this.block.floats[ALPHA_CUTOFF_WORD] = options.alphaCutoff;
    this.library.markChanged(this);
  }

  setFor(instance: Instance, given: Values): void {
    const { definition } = this;
    const { user, slot } = this.find(instance);
    const values = definition.checkValues(given, `the parameters of ${definition.owner}`);
    const texture = definition.textures.find((name) => given[name] !== undefined);
    if (texture !== undefined)
      refuse(
        `one instance's ${texture}`,
        given[texture],
        'numbers only: instances share a draw, and so its textures',
      );
    const names = Object.keys(values);
    if (names.length === 0) return;
    this.switchOn([values]);
    let overrides = this.users.get(user)?.overrides;
    const displacement = definition.isDisplaced
      ? this.displacementWith({ ...overrides?.get(slot), ...values })
      : 0;
    if (!overrides?.fits(names, slot)) overrides = this.enlarge(user, names, slot);
    overrides.set(slot, values);
    this.library.markChanged(overrides);
    this.instanceDisplacement = Math.max(this.instanceDisplacement, displacement);
    if (displacement > 0) this.displaceBy(this.displacementWith({}));
  }

  clearFor(instance: Instance): void {
    const { user, slot } = this.find(instance);
    this.clearSlot(user, slot);
    this.revision++;
  }

  remove(): void {
    if (this.users.size === 0 && this.library.materials.has(this))
      this.library.link.checkSending('Removing a material');
    this.isRemoved = true;
    this.freeIfUnused();
  }

  /** The id under which that user draws it. */
  idFor(user: MaterialUser): number {
    return this.users.get(user)?.id ?? this.id;
  }

  /** Turns on the switches that any of these values of an instance need. */
  switchOn(all: Iterable<Readonly<Record<string, Value>>>): void {
    let { switches } = this;
    for (const values of all) switches = this.definition.switchedOn(switches, values);
    if (switches !== this.switches) this.publish(this.variants(), this.textures.bound, switches);
  }

  get alphaCutoff(): number {
    return this.block.options.alphaCutoff;
  }

  /** The values of that user's instances, with room for those names up to that slot. None if it does not draw with this. */
  overridesFor(user: MaterialUser, names: readonly string[], slot: number): Overrides | undefined {
    if (!this.users.has(user)) return undefined;
    const overrides = this.users.get(user)?.overrides;
    return overrides?.fits(names, slot) ? overrides : this.enlarge(user, names, slot);
  }

  addUser(user: MaterialUser): void {
    if (!this.users.has(user)) this.users.set(user, { id: this.id });
  }

  /** Call it after the render thread was told to draw no more of that user with it. */
  removeUser(user: MaterialUser): void {
    const variant = this.users.get(user);
    this.users.delete(user);
    if (variant?.overrides) {
      this.dropOverrides(variant.overrides);
      this.dropId(variant.id);
    }
    this.freeIfUnused();
  }

  clearSlot(user: MaterialUser, slot: number): void {
    const overrides = this.users.get(user)?.overrides;
    if (overrides === undefined) return;
    overrides.clear(slot);
    this.library.markChanged(overrides);
  }

  rebind(keepsAlpha: boolean): void {
    this.isAsLoaded &&= keepsAlpha;
    this.publish(this.variants(), this.textures.bound);
  }

  send(): void {
    const { buffer, offset } = this.stored;
    enqueue(writeParameters, { buffer, offset, words: this.block.words });
  }

  /** One that was removed lives on while something draws with it. */
  checkLive(): void {
    this.library.link.checkOpen();
    if (!this.library.materials.has(this)) stale(`material ${quote(this.name)} was removed from its scene`);
  }

  private checkChange(): void {
    this.library.link.checkSending('Changing a material');
    this.checkLive();
  }

  private find(instance: Instance): { user: MaterialUser; slot: number } {
    this.checkChange();
    for (const user of this.users.keys()) {
      const slot = user.slotOf(instance);
      if (slot !== undefined) return { user, slot };
    }
    throw new RenderpipeError(
      'RP_BAD_ARGUMENT',
      `that instance is not drawn with material ${quote(this.name)}. Pass a live instance of a model that has it.`,
    );
  }

  private variants(): Variant[] {
    return [{ id: this.id }, ...[...this.users.values()].filter(({ overrides }) => overrides)];
  }

  /** Sends the render thread these variants. If one cannot be made, it sends none. */
  private publish(
    variants: readonly Variant[],
    textures: TextureSet['bound'],
    switches = this.switches,
    options = this.block.options,
  ): void {
    const { library, definition, arrays, name: label } = this;
    const { alphaMode, doubleSided, unlit } = options;
    const stored = { ...this.stored, size: this.block.words.byteLength };
    const made = new Owned();
    let hasSucceeded = false;
    try {
      const bound = variants.map(({ overrides }) => {
        const { program, group } = library.bind({
          label,
          definition,
          stored,
          textures,
          switches,
          arrays,
          overrides,
        });
        return { program, group: made.keep(group) };
      });
      variants.forEach(({ id, overrides }, index) => {
        const asLoaded =
          this.isAsLoaded && !ALPHA_PARAMETERS.some((name) => overrides?.has(name)) ? this.id : -1;
        enqueue(setMaterial, {
          scene: library.link.id,
          id,
          ...bound[index],
          alphaMode,
          doubleSided,
          unlit,
          asLoaded,
        });
        made.handOver(bound[index].group);
      });
      this.switches = switches;
      hasSucceeded = true;
    } finally {
      made.release();
      arrays.settle(hasSucceeded);
    }
  }

  private enlarge(user: MaterialUser, names: readonly string[], slot: number): Overrides {
    const { library } = this;
    const old = this.users.get(user) as Variant;
    const overrides = new Overrides(this.definition, names, slot, old.overrides);
    const variant = { id: old.overrides ? old.id : library.ids.take(), overrides };
    try {
      this.publish([variant], this.textures.bound);
    } catch (error) {
      device.release(overrides.buffer);
      if (!old.overrides) library.ids.giveBack(variant.id);
      throw error;
    }
    this.users.set(user, variant);
    if (old.overrides) this.dropOverrides(old.overrides);
    else user.reassign(this);
    return overrides;
  }

  private displacementWith(values: Values): number {
    return this.definition.isDisplaced
      ? this.definition.displacementWith({ ...this.block.values, ...values })
      : 0;
  }

  private instanceDisplacementWith(values: Values): number {
    let furthest = 0;
    for (const { overrides } of this.users.values()) {
      for (let slot = 0; overrides && slot < overrides.slots; slot++)
        furthest = Math.max(furthest, this.displacementWith({ ...values, ...overrides.get(slot) }));
    }
    return furthest;
  }

  private displaceBy(own: number): void {
    const displacement = Math.max(own, this.instanceDisplacement);
    if (displacement > 0) this.library.displacements.set(this, displacement);
    else this.library.displacements.delete(this);
  }

  private dropOverrides(overrides: Overrides): void {
    this.library.forget(overrides);
    device.release(overrides.buffer);
  }

  private dropId(id: number): void {
    enqueue(removeMaterial, { scene: this.library.link.id, id });
    this.library.ids.giveBack(id);
  }

  private freeIfUnused(): void {
    const { library } = this;
    if (!this.isRemoved || this.users.size > 0 || !library.materials.delete(this)) return;
    library.forget(this);
    library.displacements.delete(this);
    this.dropId(this.id);
    this.arrays.settle(true);
    this.textures.become(new Map());
    device.release(this.stored.buffer);
  }
}
