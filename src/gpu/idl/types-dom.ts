// "#webgpu-types" from TypeScript 6 on, whose DOM library has WebGPU and clashes with @webgpu/types.
/// <reference lib="dom" preserve="true" />
export {};
