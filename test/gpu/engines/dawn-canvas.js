import { globals } from 'webgpu';

const { GPUBufferUsage, GPUMapMode, GPUTextureUsage } = globals;

/** A canvas for Dawn, which has none. Every frame is drawn into the same texture. */
export class DawnCanvas extends EventTarget {
  style = {};
  ownerDocument = this;
  #configuration;
  #texture;
  #context = {
    canvas: this,
    configure: (configuration) => {
      this.#configuration = { ...configuration };
      this.#texture = undefined;
    },
    unconfigure() {},
    getCurrentTexture: () => this.#currentTexture(),
  };

  constructor(width, height) {
    super();
    Object.assign(this, { width, height, clientWidth: width, clientHeight: height });
  }

  getContext(kind) {
    return kind === 'webgpu' ? this.#context : null;
  }

  getBoundingClientRect() {
    return { left: 0, top: 0, width: this.clientWidth, height: this.clientHeight };
  }

  setPointerCapture() {}

  releasePointerCapture() {}

  #currentTexture() {
    const { device, format, usage = GPUTextureUsage.RENDER_ATTACHMENT } = this.#configuration;
    const size = [this.width, this.height];
    if (this.#texture?.width !== this.width || this.#texture.height !== this.height)
      this.#texture = device.createTexture({ size, format, usage: usage | GPUTextureUsage.COPY_SRC });
    return this.#texture;
  }

  async readPixels() {
    const { device, format, alphaMode } = this.#configuration;
    const { width, height } = this.#texture;
    const bytesPerRow = Math.ceil(width / 64) * 256;
    const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
    const buffer = device.createBuffer({ size: bytesPerRow * height, usage });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture: this.#texture }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);

    const rows = new Uint8Array(buffer.getMappedRange());
    const channels = format === 'bgra8unorm' ? [2, 1, 0] : [0, 1, 2];
    const data = new Uint8ClampedArray(width * height * 4);
    for (let pixel = 0; pixel < width * height; pixel++) {
      const texel = Math.floor(pixel / width) * bytesPerRow + (pixel % width) * 4;
      const alpha = alphaMode === 'premultiplied' ? rows[texel + 3] : 255;
      data.set([...channels.map((channel) => (rows[texel + channel] * 255) / alpha), alpha], pixel * 4);
    }
    buffer.destroy();
    return { width, height, data };
  }
}
