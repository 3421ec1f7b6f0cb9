// A pass on the game thread.
import { defineCommand, enqueue, t } from '../../core.js';
import { checkChoice, refuse, stale } from '../game/checks.js';
import type { MaterialLibrary } from '../materials/library.js';
import { noDefault } from '../materials/parameters.js';
import { handleOf, TextureSet, type TextureUser } from '../materials/texture.js';
import { renderSceneOf } from '../render/render-scene.js';
import type { Pass } from './api.js';
import { DefinedPass } from './define.js';
import type { PassProxy } from './proxies.js';

type Values = Readonly<Record<string, unknown>>;

const placeArgs = { scene: t.u32, view: t.u32, pass: t.u32 };

const enablePass = defineCommand({
  name: 'EnableScenePass',
  args: { ...placeArgs, isEnabled: t.bool },
  run({ scene, view, pass, isEnabled }) {
    (renderSceneOf(scene).renderer.view(view).passes.passes.get(pass) as PassProxy).isEnabled = isEnabled;
  },
});

const removePass = defineCommand({
  name: 'RemoveScenePass',
  args: placeArgs,
  run: ({ scene, view, pass }) => renderSceneOf(scene).renderer.view(view).passes.remove(pass),
});

export class AddedPass implements Pass, TextureUser {
  private readonly library: MaterialLibrary;
  private readonly definition: DefinedPass;
  private readonly place: { readonly scene: number; readonly view: number; readonly pass: number };
  /** Those of its view. */
  private readonly passes: Set<AddedPass>;
  private readonly textures: TextureSet;
  private isEnabled = true;

  constructor(
    library: MaterialLibrary,
    passes: Set<AddedPass>,
    place: AddedPass['place'],
    definition: unknown,
    given: Values,
  ) {
    if (!(definition instanceof DefinedPass))
      refuse("a pass's definition", definition, 'what `definePass` returned');
    library.link.checkSending('addPass()');
    this.library = library;
    this.passes = passes;
    this.place = place;
    this.definition = definition;
    this.textures = new TextureSet(library, this);
    const values = { ...definition.defaults, ...definition.checkValues(given) };
    for (const [name, type] of Object.entries(definition.parameters)) {
      if (values[name] !== undefined || type.isOptional || type === t.texture) continue;
      noDefault(definition.owner, name);
    }
    this.send(values, this.textures.with(definition.textures, given));
    passes.add(this);
  }

  get enabled(): boolean {
    return this.isEnabled;
  }

  set enabled(isEnabled: boolean) {
    this.checkLive();
    if (checkChoice('enabled', isEnabled, [true, false]) === this.isEnabled) return;
    enqueue(enablePass, { ...this.place, isEnabled });
    this.isEnabled = isEnabled;
  }

  set(given: Values): void {
    this.checkLive();
    const { definition } = this;
    this.send(definition.checkValues(given), this.textures.with(definition.textures, given));
  }

  remove(): void {
    if (this.library.link.isClosed || !this.passes.has(this)) return;
    this.checkLive();
    this.passes.delete(this);
    enqueue(removePass, this.place);
    this.textures.become(new Map());
  }

  rebind(): void {
    this.send({}, this.textures.bound);
  }

  private send(values: Record<string, unknown>, textures: TextureSet['bound']): void {
    for (const name of this.definition.textures) {
      const texture = textures.get(name) ?? 0;
      const sampler = typeof texture === 'number' ? this.library.samplerFor({}) : texture.sampler;
      values[name] = { texture: texture && handleOf(texture), sampler };
    }
    enqueue(this.definition.set, { ...this.place, values });
    this.textures.become(textures);
  }

  private checkLive(): void {
    this.library.link.checkSending('Changing a pass');
    if (!this.passes.has(this)) stale(`${this.definition.owner} was removed from its view`);
  }
}
