// renderpipe/scene. The worker entry must import it too, so that every thread knows the scene's commands.
import type { Scene, SceneOptions } from './api.js';

export type * from './api.js';
export type * from './model.js';

/** Makes an empty scene on the running runtime, which needs a back end. */
export declare function createScene(options?: SceneOptions): Scene;
