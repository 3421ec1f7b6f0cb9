import type { ToneMapping, Vector3 } from '../../scene/index.js';

/** What is drawn, and how it is seen. */
export interface SceneFlags {
  readonly size: { readonly width: number; readonly height: number };
  readonly samples: 1 | 4;
  readonly background?: 'transparent' | 'environment' | Vector3;
  readonly view: 'lit' | 'base-color';
  /** In degrees. */
  readonly environmentRotation?: number;
  readonly exposure?: number;
  readonly toneMapping?: ToneMapping;
  readonly shadow?: 'soft' | 'hard' | 'none';
  readonly variant?: string;
  /** The folder within which models may read files. By default, each model's own. */
  readonly root?: string;
  readonly time: number;
  /** The camera frames all that the clip reaches, and not only the pose at time 0. */
  readonly wholeClip?: boolean;
  readonly animation?: string;
  readonly copies?: number;
  readonly eye?: Vector3;
  readonly target?: Vector3;
  readonly fov?: number;
  readonly camera?: string;
}

/** A round number below a scene's limit on instances. */
export const MAX_COPIES = 250_000;
