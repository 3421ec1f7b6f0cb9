// What cannot cross threads. The plain side of a comparison calls the same functions.
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { ShaderPass } from 'three/addons/postprocessing/ShaderPass.js';
import { SepiaShader } from 'three/addons/shaders/SepiaShader.js';

const composers = new WeakMap();

function composerFor(renderer, scene, camera) {
  const composer = new EffectComposer(renderer);
  composer.addPass(new RenderPass(scene, camera));
  composer.addPass(new ShaderPass(SepiaShader));
  composers.set(scene, composer);
  return composer;
}

export const hooks = {
  materials: {
    inverted(material) {
      material.onBeforeCompile = (shader) => {
        shader.fragmentShader = shader.fragmentShader.replace(
          /}\s*$/,
          'gl_FragColor.rgb = 1.0 - gl_FragColor.rgb; }',
        );
      };
    },
  },
  objects: {
    tinted(mesh) {
      mesh.onBeforeRender = () => mesh.material.color.setScalar(mesh.userData.grey);
    },
    broken() {
      throw new Error('this hook is broken');
    },
    fatal() {
      reportError(new Error('this worker is broken'));
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    },
    /** Blocks the render thread until the page changes the word that it is sent. */
    gate() {
      const word = new Int32Array(new SharedArrayBuffer(4));
      postMessage({ word });
      Atomics.wait(word, 0, 0);
    },
    /** Reports its height whenever it is drawn. */
    reporter(mesh) {
      const channel = new BroadcastChannel('heights');
      mesh.onBeforeRender = () => channel.postMessage(mesh.position.y);
      mesh.addEventListener('dispose', () => channel.close());
    },
  },
  render(renderer, scene, camera) {
    if (scene.name === 'sepia') (composers.get(scene) ?? composerFor(renderer, scene, camera)).render();
    else renderer.render(scene, camera);
  },
};
