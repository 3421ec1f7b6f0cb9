// The public face of components. All but `defineComponent` and a proxy's steps belongs to the game thread.
import type {
  BindGroupLayoutHandle,
  ComputePassEncoder,
  ComputePipelineHandle,
  Fields,
  FieldType,
  Input,
  Output,
  Pipe,
  ResourceHandle,
  RhiList,
  Row,
  Type,
} from '../../core.js';
import type { Instance, Material } from '../instance-api.js';
import type { MaterialDefinition, MaterialOptions, ParameterValues } from '../materials/api.js';
import type { Anchor, CpuSurface, FollowedAnchor, GpuSurface, SurfaceOptions } from './follow-api.js';
import type { Box, ComponentMesh, ComponentMeshOptions } from './mesh-api.js';

/** What `scene.addComponent` returns, besides the members that the definition's `create` gave it. */
export interface Component {
  /** Takes it out of the scene. Calling it twice is harmless. */
  remove(): void;
}

/** The scene's time, and the camera of its own view. It is valid only during the call that it is given to. */
export interface ComponentFrame {
  /** In seconds. */
  readonly time: number;
  /** Of the picture, in pixels. */
  readonly width: number;
  /** Of the picture, in pixels. */
  readonly height: number;
  /** Where the camera is. */
  readonly eye: Float64Array;
  /** The unit vector to the picture's right, in the world. */
  readonly right: Float64Array;
  /** The unit vector to the picture's top. */
  readonly up: Float64Array;
  /** The unit vector opposite to the way that the camera looks. */
  readonly back: Float64Array;
  /** How many pixels a unit of length covers at the nearest depth of a box in the world, for levels of detail. */
  pixelsPerUnit(bounds: Box): number;
}

/** A compute pipeline, with the layout of its one bind group. */
export interface ComputeShader {
  /** For `pass.setPipeline`. */
  readonly pipeline: ComputePipelineHandle;
  /** For `device.createBindGroup`. */
  readonly layout: BindGroupLayoutHandle;
}

/** Makes what several components share. All of it lasts as long as the scene. */
export interface SharedResources {
  /** The same as the scene's `addMaterial`. */
  addMaterial<Parameters extends Fields>(
    definition: MaterialDefinition<Parameters>,
    values?: Partial<ParameterValues<NoInfer<Parameters>>>,
    options?: MaterialOptions,
  ): Material<ParameterValues<Parameters>>;
  /** Its entry point is `computeMain`. `buffers` are the bindings of group 0 in turn: `read` and `write` are storage. */
  addComputeShader(
    label: string,
    wgsl: string,
    buffers: readonly ('uniform' | 'read' | 'write')[],
  ): ComputeShader;
  /** Has a resource of the RHI released with the scene, and returns it. */
  keep<Resource extends ResourceHandle>(resource: Resource): Resource;
}

/** What one component has of its scene. Whatever is made through it is released with the component. */
export interface ComponentHost<InitArgs extends Fields = Fields, UpdateArgs extends Fields = Fields> {
  /** Whether the component has left its scene. */
  readonly isRemoved: boolean;
  /** Sends the proxy's `init`. Call it once, in `create` and before any `update`, unless `init` needs no arguments. */
  init(args: Input<InitArgs>): void;
  /** Sends the proxy's `update`, with a copy of the arguments. */
  update(args: Input<UpdateArgs>): void;
  /** Has `listener` called in each `scene.render`, after the instances' changes were sent. */
  onRender(listener: (frame: ComponentFrame) => void): void;
  /** Has `listener` called when the component is removed, or its `create` has thrown. */
  onRemove(listener: () => void): void;
  /** Adds a mesh to draw. */
  addMesh(options: ComponentMeshOptions): ComponentMesh;
  /** Follows a point. `name` is what errors call it. */
  anchor(anchor: Anchor, name?: string): FollowedAnchor;
  /** Follows up to 1,000,000 points on an instance, for the proxy. The component is removed with that instance. */
  cpuSurface(instance: Instance, count: number, options?: SurfaceOptions): CpuSurface;
  /** The same, for a compute shader. */
  gpuSurface(instance: Instance, count: number, options?: SurfaceOptions): GpuSurface;
  /** What `make` returned the first time that any component of this scene passed that very function. */
  shared<Thing>(make: (resources: SharedResources) => Thing): Thing;
  /** Has a resource of the RHI released with the component, and returns it. */
  keep<Resource extends ResourceHandle>(resource: Resource): Resource;
  /** Throws `RP_CLOSED` if the scene's runtime has closed. */
  checkOpen(): void;
  /** Removes the component. */
  remove(): void;
}

/** The options that are no numbers, by the word that declares them. A material and layers may be left out. */
export interface SceneOptionKinds {
  /** For `host.anchor`. */
  readonly anchor: Anchor;
  /** An instance in the same scene. */
  readonly instance: Instance;
  /** A material of the same scene. */
  readonly material: Material | undefined;
  /** Layer numbers. */
  readonly layers: readonly number[] | undefined;
}

/** Each is `t.f32`, `t.f64`, `t.i32`, `t.u32`, `t.bool`, `t.vec2` to `t.vec4`, `t.mat3`, `t.mat4`, or such a word. */
export type OptionKinds = Readonly<Record<string, Type | keyof SceneOptionKinds>>;

/** The values of declared options. */
export type OptionValues<Kinds> = {
  readonly [Name in keyof Kinds]: Kinds[Name] extends keyof SceneOptionKinds
    ? SceneOptionKinds[Kinds[Name]]
    : Kinds[Name] extends Type<infer Value>
      ? Value
      : never;
};

/** A command of a proxy. It runs on the component's pipe, and only borrows its arguments. */
export interface ProxyStep<RowFields, Args> {
  /** The type of each argument. */
  readonly args?: Args;
  /** The body. `row` is this component's own. */
  run(row: Row<RowFields>, args: Output<Args>, rhi: RhiList): void;
}

/** What `defineComponent` takes. */
export interface ComponentSpec<
  Kinds,
  Defaulted extends PropertyKey,
  Options,
  Members,
  RowFields,
  InitArgs extends Fields,
  UpdateArgs extends Fields,
> {
  /** Unique. It names the proxies' table, and the commands `Init<name>`, `Update<name>` and `Release<name>`. */
  readonly name: string;
  /** Where its proxies run. Default: a new pipe of the same name. */
  readonly pipe?: Pipe;
  /** The options of `scene.addComponent`, which are then checked. Without this, `create` gets them as they were given. */
  readonly options?: Kinds;
  /** An option with no default must be given. */
  readonly defaults?: { readonly [Name in Defaulted]: OptionValues<NoInfer<Kinds>>[Name & keyof Kinds] };
  /** Sets one component up, on the game thread. It may return an object, which gains `remove` and is the component. */
  create(host: ComponentHost<NoInfer<InitArgs>, NoInfer<UpdateArgs>>, options: Options): Members;
  /** What each proxy keeps between its commands. A row starts as zeros. */
  readonly fields?: RowFields;
  /** Fills a new proxy's row. */
  readonly init?: ProxyStep<NoInfer<RowFields>, InitArgs>;
  /** What `host.update` runs. */
  readonly update?: ProxyStep<NoInfer<RowFields>, UpdateArgs>;
  /** Frees what the row holds. It also runs after an `init` that threw. */
  release?(row: Row<NoInfer<RowFields>>): void;
  /** Records one component's dispatches, on the render thread, after its updates and before the scene is drawn. */
  compute?(pass: Omit<ComputePassEncoder, 'end'>, row: Row<NoInfer<RowFields>>): void;
}

/** The fields that a proxy's row can have. */
export type ProxyFields = Readonly<Record<string, FieldType>>;

declare const types: unique symbol;

/** A kind of component, from `defineComponent`. It belongs to no scene or runtime. */
export interface ComponentDefinition<Options = never, Members = unknown> {
  /** As declared. */
  readonly name: string;
  /** Where its proxies run. */
  readonly pipe: Pipe;
  /** For the compiler alone. */
  readonly [types]?: (options: Options) => Members;
}
