// The entry point "renderpipe/studio": pictures as files. It is for Node, not for pages.
export type { Picture } from '../scene/index.js';
export { savePicture } from './save-picture.js';
