// The graph builder that a user's pass gets. Whatever it draws outside its own transients is optional: if a shader
// fails, poison spreads through those transients, and the draw that would carry it into the picture is left out.
import type { BufferHandle, TextureFormat, TextureHandle } from '../../core.js';
import type {
  GraphBuffer,
  GraphBuilder,
  GraphComputePass,
  GraphListPass,
  GraphRenderPass,
  GraphResource,
  GraphTexture,
} from '../../render-graph/index.js';

export interface Attachment {
  readonly format: TextureFormat;
  readonly samples: 1 | 4;
  /** Whether it is the picture, with a background that nothing shows through. */
  readonly isOpaque?: boolean;
}

/** Its functions are still called on the original, which may have private fields. */
function asOptional<Pass extends GraphRenderPass<never> | GraphComputePass<never>>(pass: Pass): Pass {
  const properties = { optional: true, record: pass.record?.bind(pass), args: pass.args?.bind(pass) };
  return Object.create(pass, Object.getOwnPropertyDescriptors(properties));
}

export class PassBuilder implements GraphBuilder {
  /** What a draw must know of the textures that were made here, and of those that the scene has lent. */
  readonly attachments = new Map<GraphTexture, Attachment>();
  /** The textures that were made here, and that no pass has written yet. */
  readonly blank = new Set<GraphResource | undefined>();
  private readonly builder: GraphBuilder;
  private readonly transients = new Set<GraphResource>();

  constructor(builder: GraphBuilder) {
    this.builder = builder;
  }

  createTexture(descriptor: Parameters<GraphBuilder['createTexture']>[0]): GraphTexture {
    const texture = this.builder.createTexture(descriptor);
    this.transients.add(texture);
    this.blank.add(texture);
    this.attachments.set(texture, { format: descriptor.format, samples: descriptor.sampleCount ?? 1 });
    return texture;
  }

  createBuffer(descriptor: Parameters<GraphBuilder['createBuffer']>[0]): GraphBuffer {
    const buffer = this.builder.createBuffer(descriptor);
    this.transients.add(buffer);
    return buffer;
  }

  importTexture(texture: TextureHandle, label?: string): GraphTexture {
    return this.builder.importTexture(texture, label);
  }

  importBuffer(buffer: BufferHandle, label?: string): GraphBuffer {
    return this.builder.importBuffer(buffer, label);
  }

  addRenderPass<Args>(pass: GraphRenderPass<Args>): void {
    const { colorAttachments, depthStencilAttachment: depth, writes } = pass ?? {};
    const colors = Array.isArray(colorAttachments) ? colorAttachments : [];
    const attached = colors.flatMap((color) => [color?.texture, color?.resolveTarget]);
    const written = [attached, depth?.depthReadOnly ? [] : [depth?.texture], writes ?? []].flat();
    this.builder.addRenderPass(this.keepsInside(written) ? pass : asOptional(pass as never));
    this.noteWritten(written);
  }

  addComputePass<Args>(pass: GraphComputePass<Args>): void {
    const isInside = !pass?.sideEffect && this.keepsInside([pass?.writes ?? []].flat());
    this.builder.addComputePass(isInside ? pass : asOptional(pass as never));
    this.noteWritten(pass.writes);
  }

  addPass<Args>(pass: GraphListPass<Args>): void {
    this.builder.addPass(pass);
    this.noteWritten(pass.writes);
  }

  private noteWritten(written: readonly (GraphResource | undefined)[] = []): void {
    for (const resource of written) this.blank.delete(resource);
  }

  private keepsInside(written: readonly (GraphResource | undefined)[]): boolean {
    return written.every((resource) => resource === undefined || this.transients.has(resource));
  }
}
