import type { Bounds, ModelCamera, Vector3 } from '../../model/index.js';

/** What `readModelInfo` tells of a model. It is plain data, which JSON keeps as it is. */
export interface ModelInfo {
  /** What messages call the model. */
  readonly name: string;
  /** For a zip, the path of the model within it. */
  readonly entry?: string;
  /** Of the model's file and those that it reads, or of its zip. */
  readonly bytes: number;
  /** The width, height and depth of `bounds`, in the model's units, which glTF says are metres. */
  readonly size: Vector3;
  /** Around the vertices as they are drawn with no clip: placed, morphed and skinned. Null if nothing is drawn. */
  readonly bounds: Bounds | null;
  /** A mesh counts once for each node and instance that places it, as it does for `limits.triangles`. */
  readonly triangles: number;
  /** Counted as `triangles` are. */
  readonly lines: number;
  /** Counted as `triangles` are. */
  readonly points: number;
  /** Those that an index names, counted as `triangles` are. */
  readonly vertices: number;
  /** The names of the materials that its meshes use, in any variant. A name may be empty. */
  readonly materials: readonly string[];
  /** The images that those materials use. */
  readonly textures: readonly TextureSummary[];
  /** The animations, each with its length in seconds. Its place here is its index. */
  readonly clips: readonly { readonly name: string; readonly duration: number }[];
  /** The names of the material variants. */
  readonly variants: readonly string[];
  /** The cameras that the scene places. Each can be chosen by its name, or by its place here. */
  readonly cameras: readonly { readonly name: string; readonly kind: ModelCamera['kind'] }[];
  /** The names of glTF extensions. A model that requires an unsupported one cannot be loaded. */
  readonly extensions: {
    readonly used: readonly string[];
    readonly required: readonly string[];
    readonly unsupported: readonly string[];
  };
  /** The program that wrote the file, if it says. */
  readonly generator?: string;
  /** The file's copyright notice, if it has one. */
  readonly copyright?: string;
  /** What the file asks for and will not get, each as a code, a colon and one sentence. */
  readonly warnings: readonly string[];
}

/** An image of a model, as its header describes it. */
export interface TextureSummary {
  /** The image's name, or else its file or its number. */
  readonly name: string;
  /** Told by its content. */
  readonly format: 'png' | 'jpeg' | 'webp' | 'avif' | 'ktx2';
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
}
