// `renderer.setEffects`. The effects are passes with code of their own, so they run on the page, between targets that the
// page owns. The real renderer then tone maps their result.
import * as three from 'three';
import type { Reflected } from '../protocol.js';

const COPY = {
  vertexShader:
    'varying vec2 at; void main() { at = position.xy * 0.5 + 0.5; gl_Position = vec4(position, 1.0); }',
  fragmentShader: `varying vec2 at; uniform sampler2D image;
    void main() {
      gl_FragColor = texture2D(image, at);
      #include <colorspace_fragment>
    }`,
};

export class Effects {
  /** True while the effects draw, when a render to the canvas is theirs and not the application's. */
  isRunning = false;
  #effects: Reflected[] = [];
  readonly #scene: three.WebGLRenderTarget;
  readonly #spares = [0, 1].map(
    () => new three.WebGLRenderTarget(1, 1, { type: three.HalfFloatType, depthBuffer: false }),
  );
  readonly #image = new three.Uniform<three.Texture | null>(null);
  readonly #screen: three.Mesh;
  readonly #camera = new three.OrthographicCamera();
  #lastTime = performance.now();

  constructor({ outputBufferType: type, antialias, depth = true, stencil = false }: Reflected) {
    this.#scene = new three.WebGLRenderTarget(1, 1, {
      type,
      samples: antialias ? 4 : 0,
      depthBuffer: depth,
      stencilBuffer: stencil,
    });
    const corners = new three.Float32BufferAttribute([-1, -1, 0, 3, -1, 0, -1, 3, 0], 3);
    const material = new three.ShaderMaterial({
      ...COPY,
      uniforms: { image: this.#image },
      depthTest: false,
      depthWrite: false,
    });
    this.#screen = new three.Mesh(new three.BufferGeometry().setAttribute('position', corners), material);
    this.#screen.frustumCulled = false;
  }

  get isEmpty(): boolean {
    return this.#effects.length === 0;
  }

  set(effects: Reflected[], width: number, height: number): void {
    this.#effects = effects;
    const scene = this.#scene;
    const readers = effects.filter((effect) => effect.needsDepthTexture === true && scene.depthBuffer);
    if (readers.length > 0 && scene.depthTexture === null) {
      scene.dispose();
      scene.depthTexture = new three.DepthTexture(width, height);
      if (scene.stencilBuffer)
        Object.assign(scene.depthTexture, {
          format: three.DepthStencilFormat,
          type: three.UnsignedInt248Type,
        });
    }
    this.setSize(width, height);
    for (const effect of readers) effect.setDepthTexture?.(scene.depthTexture);
  }

  setSize(width: number, height: number): void {
    for (const sized of [this.#scene, ...this.#spares, ...this.#effects]) sized.setSize?.(width, height);
  }

  render(renderer: Reflected, scene: object, camera: object): void {
    const { toneMapping } = renderer;
    const now = performance.now();
    const seconds = (now - this.#lastTime) / 1000;
    this.#lastTime = now;
    this.isRunning = true;
    try {
      if (this.#effects[0].isRenderPass !== true) {
        renderer.setRenderTarget(this.#scene);
        renderer.toneMapping = three.NoToneMapping;
        renderer.render(scene, camera);
        renderer.toneMapping = toneMapping;
      }
      let [read, write, spare] = [this.#scene, ...this.#spares];
      for (const effect of this.#effects) {
        if (effect.enabled === false) continue;
        effect.render(renderer, write, read, seconds);
        if (effect.needsSwap !== false) [read, write, spare] = [write, spare, write];
      }
      this.#image.value = read.texture;
      renderer.setRenderTarget(null);
      renderer.render(this.#screen, this.#camera);
    } finally {
      this.isRunning = false;
    }
  }
}
