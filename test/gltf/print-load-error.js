// A program that loads claim.glb from its working folder, and prints why that was refused.
import { loadModel } from '../../dist/gltf/index.js';

await loadModel('claim.glb').catch(({ message }) => console.log(message));
