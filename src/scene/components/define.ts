import {
  type Command,
  type ComputePassEncoder,
  defineCommand,
  definePipe,
  defineResource,
  type Fields,
  KnownKeys,
  type Pipe,
  quote,
  type Resource,
  type RowHandle,
  t,
} from '../../core.js';
import { badDefinition } from '../materials/parameters.js';
import type {
  ComponentDefinition,
  ComponentSpec,
  OptionKinds,
  OptionValues,
  ProxyFields,
  ProxyStep,
} from './api.js';
import { DeclaredOptions } from './options.js';
import { type ProxyCode, proxiesOf } from './proxies.js';

type Spec = ComponentSpec<OptionKinds, string, unknown, unknown, ProxyFields, Fields, Fields>;

/** The scene's own field in each row. A body that throws leaves it as it was set just before. */
const Status = { unborn: 0, sound: 1, failed: 2 } as const;
const ownFields = { proxyStatus: t.u32 };

const specKeys = new KnownKeys<Spec>({
  name: true,
  pipe: true,
  options: true,
  defaults: true,
  create: true,
  fields: true,
  init: true,
  update: true,
  release: true,
  compute: true,
});
const stepKeys = new KnownKeys<ProxyStep<ProxyFields, Fields>>({ args: true, run: true });

function checkSpec(owner: string, spec: Spec): void {
  for (const key of ['create', 'release', 'compute'] as const) {
    if (typeof spec[key] !== 'function' && (key === 'create' || spec[key] !== undefined))
      badDefinition(owner, `${key} must be a function.`);
  }
  for (const key of ['init', 'update'] as const) {
    if (spec[key] === undefined) continue;
    stepKeys.check(spec[key], `${key} of ${owner}`, 'RP_BAD_DEFINITION');
    if (typeof spec[key].run !== 'function') badDefinition(owner, `${key} needs a function \`run\`.`);
  }
  if (spec.fields?.proxyStatus)
    badDefinition(owner, 'the scene has a field "proxyStatus" already. Rename yours.');
  if (spec.defaults && !spec.options) badDefinition(owner, 'its defaults need options. Declare those.');
}

export class DefinedComponent implements ComponentDefinition, ProxyCode {
  readonly name: string;
  readonly owner: string;
  readonly pipe: Pipe;
  readonly spec: Spec;
  readonly options: DeclaredOptions | undefined;
  readonly proxies: Resource<string, typeof ownFields, Fields, Fields>;
  /** Tells the render thread which row a component has. */
  readonly attach: Command<Record<'scene' | 'component' | 'proxy', typeof t.u32>>;

  constructor(spec: Spec) {
    specKeys.check(spec, 'defineComponent()', 'RP_BAD_DEFINITION');
    const { name, options, defaults = {}, init, update } = spec;
    if (typeof name !== 'string' || name === '')
      badDefinition('defineComponent()', 'it needs a name that is unique.');
    this.name = name;
    this.owner = `component ${quote(name)}`;
    this.spec = spec;
    checkSpec(this.owner, spec);
    this.options = options && new DeclaredOptions(this.owner, options, defaults);
    this.pipe = spec.pipe ?? definePipe(name);
    this.proxies = defineResource({
      name,
      pipe: this.pipe,
      fields: { ...spec.fields, ...ownFields },
      init: {
        args: init?.args ?? {},
        run(row, args, rhi) {
          init?.run(row as never, args, rhi);
          row.proxyStatus = Status.sound;
        },
      },
      update: {
        args: update?.args ?? {},
        run(row, args, rhi) {
          if (row.proxyStatus === Status.unborn) return;
          row.proxyStatus = Status.failed;
          update?.run(row as never, args, rhi);
          row.proxyStatus = Status.sound;
        },
      },
      release: (row) => spec.release?.(row as never),
    });
    this.attach = defineCommand({
      name: `Attach${name}`,
      args: { scene: t.u32, component: t.u32, proxy: t.u32 },
      run: ({ scene, component, proxy }) => proxiesOf(scene).attach(component, this, proxy as RowHandle),
    });
  }

  get computes(): boolean {
    return this.spec.compute !== undefined;
  }

  isSound(proxy: RowHandle): boolean {
    const { table } = this.proxies;
    return table.columns.proxyStatus[table.indexOf(proxy)] === Status.sound;
  }

  compute(pass: ComputePassEncoder, proxy: RowHandle): void {
    this.spec.compute?.(pass, this.proxies.table.get(proxy) as never);
  }
}

type NoFields = Record<never, never>;
type Omissible<Values> = {
  [Name in keyof Values]: undefined extends Values[Name] ? Name : never;
}[keyof Values];
type WithOptional<Values, Names> = Omit<Values, Names & keyof Values> &
  Partial<Pick<Values, Names & keyof Values>>;
/** What `addComponent` takes. */
type Given<Kinds, Defaulted, Options> = [keyof Kinds] extends [never]
  ? Options
  : WithOptional<OptionValues<Kinds>, Defaulted | Omissible<OptionValues<Kinds>>>;

/**
 * Declares a kind of component, which `scene.addComponent` puts into a scene. Call it in a module that every thread
 * imports.
 *
 * @example
 * const tether = defineComponent({
 *   name: 'Tether',
 *   options: { to: 'anchor' },
 *   create(host, { to }) {
 *     const end = host.anchor(to);
 *     const mesh = host.addMesh({ vertexCount: 2, topology: 'line-list' });
 *     host.onRender(() => {
 *       end.follow();
 *       mesh.set({ bounds: boundsOf([0, 0, 0, ...end.position]) });
 *       host.update({ mesh, end: end.position });
 *     });
 *   },
 *   update: {
 *     args: { mesh: componentMesh, end: t.vec3 },
 *     run: (_, { mesh, end }, rhi) => writeVertices(rhi, mesh, (vertices) => vertices.set(end, 3)),
 *   },
 * });
 * scene.addComponent(tether, { to: { instance: kite } });
 */
export function defineComponent<
  const Kinds extends OptionKinds = NoFields,
  Defaulted extends keyof Kinds = never,
  Options = OptionValues<Kinds>,
  Members = unknown,
  const RowFields extends ProxyFields = NoFields,
  const InitArgs extends Fields = NoFields,
  const UpdateArgs extends Fields = NoFields,
>(
  spec: ComponentSpec<Kinds, Defaulted, Options, Members, RowFields, InitArgs, UpdateArgs>,
): ComponentDefinition<Given<Kinds, Defaulted, Options>, Members extends object ? Members : unknown> {
  return new DefinedComponent(spec as unknown as Spec);
}
