// The scene's SIMD kernels, in AssemblyScript. scripts/build-kernels.js compiles them, and ../kernels.ts loads them.
//
// Their memory is the runtime's heap, so they have no data, stack or allocator of their own: all is passed by address.
// They use no fused or relaxed operation, and so give the same bits on every machine and however the work is split.
export { cullCasters, cullView } from './cull.js';
export { boundVertices, deform } from './deform.js';
export { listBlendedRows, listRows } from './draw-lists.js';
export { poseInstances } from './instances.js';
export { placePart, placeSocket } from './place.js';
export { loadRig, poseAt, poseInstance, sampleWeights } from './pose.js';
export { clearRows, placeRows } from './rows.js';
