// "#webgpu-types" before TypeScript 6.
/// <reference types="@webgpu/types" preserve="true" />
export {};
