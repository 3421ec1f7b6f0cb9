import { create, createCanvas, globals, installGlobals } from 'renderpipe/gpu';
import { openWindow } from 'renderpipe/window';

Object.assign(globalThis, globals);
installGlobals(create(['adapter=NVIDIA']));

const adapter = await create([]).requestAdapter();
const device: GPUDevice | undefined = await adapter?.requestDevice();
const buffer: GPUBuffer | undefined = device?.createBuffer({ size: 4, usage: GPUBufferUsage.STORAGE });
buffer?.destroy();
// @ts-expect-error: a buffer needs a usage
device?.createBuffer({ size: 4 });

for (const canvas of [createCanvas(2, 2), createCanvas(await openWindow())]) {
  const context: GPUCanvasContext = canvas.getContext('webgpu');
  if (device) context.configure({ device, format: 'bgra8unorm' });
  const { data }: { data: Uint8ClampedArray } = await canvas.readPixels();
  data.fill(0);
}
// @ts-expect-error: a canvas needs a height
createCanvas(2);
