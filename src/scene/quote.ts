// biome-ignore lint/style/noRestrictedImports: it only formats text, and the scene must escape names as the core does
export { quote } from '../base/errors.js';
