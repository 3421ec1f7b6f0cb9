// Applications with render targets.
import * as P from 'postprocessing';
import * as T from 'three';
import { AnaglyphEffect } from 'three/addons/effects/AnaglyphEffect.js';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { GPUComputationRenderer } from 'three/addons/misc/GPUComputationRenderer.js';
import { AfterimagePass } from 'three/addons/postprocessing/AfterimagePass.js';
import { BokehPass } from 'three/addons/postprocessing/BokehPass.js';
import { ClearPass } from 'three/addons/postprocessing/ClearPass.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { ClearMaskPass, MaskPass } from 'three/addons/postprocessing/MaskPass.js';
import { OutlinePass } from 'three/addons/postprocessing/OutlinePass.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { RenderPixelatedPass } from 'three/addons/postprocessing/RenderPixelatedPass.js';
import { SSAARenderPass } from 'three/addons/postprocessing/SSAARenderPass.js';
import { TexturePass } from 'three/addons/postprocessing/TexturePass.js';
import { UnrealBloomPass } from 'three/addons/postprocessing/UnrealBloomPass.js';
import { box, card, paint, put } from './apps.js';
import { drawInto, panel, screenMaterial, stage } from './stage.js';

function compose(app, passes, target) {
  const composer = new EffectComposer(app.renderer, target);
  for (const pass of [...passes, new OutputPass()]) composer.addPass(pass);
  app.draw = () => composer.render(0.1);
  return composer;
}

export const parameters = {
  'five renders of a moving mesh, kept': { preserveDrawingBuffer: true, alpha: true, antialias: true },
};

export const apps = {
  'a multisampled target with a depth texture, resized'(app) {
    const { renderer, scene, camera } = app;
    const inner = { scene: new T.Scene() };
    const move = stage(inner);
    const target = new T.WebGLRenderTarget(32, 32, { samples: 4, depthTexture: new T.DepthTexture(32, 32) });
    put(scene, card({ map: target.texture }), -1);
    put(
      scene,
      panel(screenMaterial('vec4(vec3(pow(texture2D(map, at).r, 40.0)), 1.0)', { map: target.depthTexture })),
      1,
    );
    app.draw = () => {
      drawInto(renderer, target, inner.scene, camera);
      renderer.render(scene, camera);
    };
    return (frame) => {
      move();
      if (frame === 2) target.setSize(12, 20);
      if (frame === 3) target.viewport.set(2, 2, 8, 8);
      if (frame === 4) target.dispose();
    };
  },

  'several attachments, layers, a volume and mip levels'(app) {
    const { renderer, scene, camera } = app;
    const flat = new T.OrthographicCamera(-1, 1, 1, -1, -1, 1);
    const shade = { value: 0.2 };
    const source = panel(
      new T.ShaderMaterial({
        glslVersion: T.GLSL3,
        uniforms: { shade },
        vertexShader: 'out vec2 at; void main() { at = uv; gl_Position = vec4(position, 1.0); }',
        fragmentShader: `in vec2 at; uniform float shade; layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;
          void main() { a = vec4(at, shade, 1); b = vec4(shade, at, 1); }`,
      }),
    );
    const both = new T.WebGLRenderTarget(8, 8, { count: 2, type: T.FloatType });
    const layers = new T.WebGLArrayRenderTarget(8, 8, 3);
    const volume = new T.WebGL3DRenderTarget(8, 8, 2);
    const levels = new T.WebGLRenderTarget(2, 2, {
      minFilter: T.NearestMipmapNearestFilter,
      depthBuffer: false,
    });
    levels.texture.mipmaps = [{}, {}];
    put(scene, card({ map: both.textures[1] }), -1, 1);
    put(
      scene,
      panel(
        screenMaterial('texture(map, vec3(at, 2))', { map: layers.texture }, 'uniform sampler2DArray map;'),
      ),
      1,
      1,
    );
    put(
      scene,
      panel(screenMaterial('texture(map, vec3(at, 0.9))', { map: volume.texture }, 'uniform sampler3D map;')),
      1,
      -1,
    );
    put(scene, panel(screenMaterial('textureLod(map, at, 1.0)', { map: levels.texture })), -1, -1);
    app.draw = () => {
      drawInto(renderer, both, source, flat);
      drawInto(renderer, layers, source, flat, 2);
      drawInto(renderer, volume, source, flat, 1);
      drawInto(renderer, levels, source, flat, 0, 1);
      renderer.render(scene, camera);
    };
    return () => {
      shade.value += 0.2;
    };
  },

  'PMREMGenerator, baked once and thrown away'({ renderer, scene }) {
    const generator = new T.PMREMGenerator(renderer);
    scene.environment = generator.fromScene(new RoomEnvironment(), 0.04, 0.1, 100, { size: 16 }).texture;
    generator.dispose();
    renderer.toneMapping = T.ACESFilmicToneMapping;
    const { material } = put(
      scene,
      new T.Mesh(new T.SphereGeometry(2), new T.MeshStandardMaterial({ metalness: 1, roughness: 0 })),
    );
    return () => {
      material.roughness += 0.2;
    };
  },

  'a cube camera'(app) {
    const { renderer, scene, camera } = app;
    const move = stage(app);
    const target = new T.WebGLCubeRenderTarget(16, {
      generateMipmaps: true,
      minFilter: T.LinearMipmapLinearFilter,
    });
    const eye = new T.CubeCamera(0.1, 20, target);
    const ball = put(
      scene,
      new T.Mesh(new T.SphereGeometry(0.8), new T.MeshBasicMaterial({ envMap: target.texture })),
    );
    scene.background = new T.WebGLCubeRenderTarget(8).fromEquirectangularTexture(
      renderer,
      new T.CanvasTexture(paint(30)),
    ).texture;
    app.draw = () => {
      ball.visible = false;
      eye.update(renderer, scene);
      ball.visible = true;
      renderer.render(scene, camera);
    };
    return move;
  },

  'bloom, an outline and an afterimage'(app) {
    const { scene, camera } = app;
    const move = stage(app);
    const size = new T.Vector2(64, 64);
    const outline = new OutlinePass(size, scene, camera, [move.knot]);
    const composer = compose(app, [
      new RenderPass(scene, camera),
      new UnrealBloomPass(size, 0.6, 0.3, 0.7),
      outline,
      new AfterimagePass(0.8),
    ]);
    return (frame) => {
      move();
      if (frame === 2) outline.selectedObjects = [move.cube];
      if (frame === 3) for (const sized of [app.renderer, composer]) sized.setSize(48, 48);
    };
  },

  'supersampling and depth of field'(app) {
    const { scene, camera } = app;
    const samples = Object.assign(new SSAARenderPass(scene, camera, 0x202040, 1), { sampleLevel: 2 });
    compose(app, [samples, new BokehPass(scene, camera, { focus: 3, aperture: 0.01, maxblur: 0.02 })]);
    return stage(app);
  },

  'pixels and stencil masks'(app) {
    const { renderer, scene, camera } = app;
    const hole = box();
    const passes = [
      new ClearPass(),
      new RenderPixelatedPass(3, scene, camera),
      new MaskPass(new T.Scene().add(hole), camera),
      new TexturePass(new T.CanvasTexture(paint(0))),
      new ClearMaskPass(),
    ];
    renderer.autoClear = false;
    compose(app, passes, new T.WebGLRenderTarget(64, 64, { stencilBuffer: true }));
    stage(app);
    return () => hole.rotateZ(0.3);
  },

  'the postprocessing library'(app) {
    const { renderer, scene, camera } = app;
    const composer = new P.EffectComposer(renderer, { frameBufferType: T.HalfFloatType, multisampling: 4 });
    const bloom = new P.BloomEffect({ mipmapBlur: true, levels: 3, luminanceThreshold: 0.3 });
    const focus = new P.DepthOfFieldEffect(camera, { focusDistance: 4, focusRange: 1, bokehScale: 2 });
    composer.addPass(new P.RenderPass(scene, camera));
    composer.addPass(new P.EffectPass(camera, focus, bloom, new P.VignetteEffect()));
    app.draw = () => composer.render(0.1);
    const move = stage(app);
    return () => {
      move();
      bloom.intensity += 0.5;
    };
  },

  'a simulation on the GPU'(app) {
    const { renderer, scene, camera } = app;
    const gpu = new GPUComputationRenderer(8, 8, renderer);
    const start = gpu.createTexture();
    for (const i of start.image.data.keys()) start.image.data[i] = (i * 0.37) % 1;
    const step =
      'void main() { vec2 at = gl_FragCoord.xy / resolution; gl_FragColor = fract(texture2D(state, at + 0.1) + 0.07); }';
    const state = gpu.addVariable('state', step, start);
    gpu.setVariableDependencies(state, [state]);
    if (gpu.init() !== null) throw new Error('the simulation did not start');
    const { material } = put(
      scene,
      panel(screenMaterial('vec4(texture2D(map, at).rgb, 1.0)', { map: null }), 4),
    );
    app.draw = () => {
      gpu.compute();
      material.uniforms.map.value = gpu.getCurrentRenderTarget(state).texture;
      renderer.render(scene, camera);
    };
    return () => {};
  },

  'five renders of a moving mesh, kept'(app) {
    const { renderer, scene, camera } = app;
    const cube = put(scene, box(), 0, 2);
    cube.scale.setScalar(0.4);
    renderer.autoClear = false;
    renderer.clear();
    app.draw = () => {
      for (let x = -2; x <= 2; x++) {
        cube.position.x = x;
        cube.material.color.offsetHSL(0.1, 0, 0);
        renderer.render(scene, camera);
      }
    };
    return () => cube.translateY(-0.8);
  },

  'copies between textures and from the canvas'(app) {
    const { renderer, scene, camera } = app;
    const sheet = Object.assign(new T.CanvasTexture(paint(0)), {
      generateMipmaps: false,
      minFilter: T.LinearFilter,
    });
    const patch = new T.DataTexture(new Uint8Array(16), 2, 2);
    const stamp = new T.Texture(paint(200));
    const grabbed = new T.FramebufferTexture(16, 16);
    put(scene, card({ map: sheet }), -1);
    put(scene, card({ map: grabbed }), 1);
    app.draw = () => {
      renderer.render(scene, camera);
      renderer.copyFramebufferToTexture(grabbed, new T.Vector2(12, 24));
    };
    return (frame) => {
      patch.image.data.fill(frame * 60);
      if (frame === 3) renderer.copyTextureToTexture(stamp, sheet);
      renderer.copyTextureToTexture(patch, sheet, null, new T.Vector2(frame, frame));
    };
  },

  'a shadow map that is shown, frozen and replaced'(app) {
    const { renderer, scene } = app;
    const move = stage(app);
    const { shadow } = Object.assign(move.sun, { castShadow: true });
    renderer.shadowMap.enabled = true;
    const { material } = put(scene, card({}), 0, 1.5, 1);
    return (frame) => {
      move();
      renderer.shadowMap.autoUpdate = frame !== 2;
      material.setValues({ map: frame === 3 ? null : shadow.map.texture, needsUpdate: true });
      if (frame !== 3) return;
      shadow.mapSize.set(16, 16);
      shadow.map.dispose();
      shadow.map = null;
    };
  },

  'an anaglyph'(app) {
    const effect = new AnaglyphEffect(app.renderer, 64, 64);
    app.draw = () => effect.render(app.scene, app.camera);
    return stage(app);
  },
};
