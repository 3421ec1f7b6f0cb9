// The entry point "renderpipe/studio": pictures of models, and pictures as files. It is for Node, not for pages.
export type { ModelInfo, Picture } from '../scene/index.js';
export type * from './api.js';
export { createStudio } from './create-studio.js';
export type * from './error-codes.js';
export { savePicture } from './save-picture.js';
