// The texture behind a configured canvas. Each frame's GPUTexture is another reference to it.
import type { Fence, TextureHandle } from '../../core.js';
import { COMMAND_BYTES } from '../encoders/recording.js';
import { GPUTextureUsage as Usage } from '../idl/enums.js';
import type { Owner } from '../owner.js';
import { GPUTexture, rhiDescriptorOf, type TextureShape, TextureState } from '../resources/texture.js';
import { STATE } from '../state.js';
import { Alpha, blit } from './blit.js';
import type { Pixels } from './images.js';

/** For clearing, presenting and reading it. */
const OWN_USAGE = Usage.RENDER_ATTACHMENT | Usage.COPY_SRC | Usage.TEXTURE_BINDING;

const MOST_PRESENTS = 2;

export class DrawingBuffer {
  readonly state: TextureState;
  readonly isOpaque: boolean;
  readonly #presents: Fence[] = [];
  #hasBeenLent = false;

  constructor(owner: Owner, shape: TextureShape, isOpaque: boolean) {
    const state = new TextureState(owner, shape);
    this.state = state;
    this.isOpaque = isOpaque;
    state.build(this, 'getCurrentTexture()', (rhi) => rhi.createTexture(rhiDescriptorOf(shape, OWN_USAGE)));
  }

  /** The texture for a new frame, which starts as zeros. */
  lend(): GPUTexture {
    const { state } = this;
    const texture = new GPUTexture(new TextureState(state.owner, state.shape));
    // The memory is this buffer's, and outlasts the frame.
    texture[STATE].bytes = 0;
    texture[STATE].build(texture, 'getCurrentTexture()', (rhi) => {
      const handle = texture[STATE].use(state);
      if (this.#hasBeenLent)
        state.owner.host.writes
          .beginRenderPass({ colorAttachments: [{ texture: handle, loadOp: 'clear' }] })
          .end();
      this.#hasBeenLent = true;
      state.owner.host.weigh(COMMAND_BYTES);
      rhi.retain(handle);
      return handle;
    });
    return texture;
  }

  /** Resolves when the frame has been handed to the window. */
  present(surface: number): Promise<void> {
    const { owner, handle } = this.state;
    const { core } = owner.host;
    this.state.requireUsable(owner);
    owner.host.flushWrites();
    core.enqueue(core.commands.present, { texture: handle, surface });
    // As a swapchain does, so that a loop with no pace of its own does not show old input.
    if (this.#presents.push(core.fence({ depth: 'gpu' })) > MOST_PRESENTS) this.#presents.shift()?.waitSync();
    return owner.host.workDone();
  }

  async read(): Promise<Pixels> {
    const { owner, shape, handle: source } = this.state;
    const { rhi, host } = owner;
    const [width, height] = shape.size;
    const format = 'rgba8unorm';
    const usage = Usage.RENDER_ATTACHMENT | Usage.COPY_SRC;
    this.state.requireUsable(owner);
    const texture: TextureHandle = rhi.createTexture({
      label: 'Canvas pixels',
      size: [width, height],
      format,
      usage,
    });
    let bytes: Promise<Uint8Array>;
    try {
      const alpha = this.isOpaque ? Alpha.opaque : Alpha.unpremultiply;
      const target = { texture, format, loadOp: 'clear' } as const;
      blit(owner, { source, from: [0, 0], target, to: [0, 0], size: shape.size, flips: false, alpha });
      host.flushWrites();
      bytes = host.core.enqueue(host.core.commands.readTexture, { texture });
    } finally {
      rhi.release(texture);
    }
    host.weigh(width * height * 4);
    return { width, height, data: await bytes };
  }
}
