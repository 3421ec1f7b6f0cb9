// Applications whose objects and materials have code of their own.
import font from '@fontsource/inter/files/inter-latin-400-normal.woff?url';
import * as T from 'three';
import { CSM } from 'three/addons/csm/CSM.js';
import { OutlineEffect } from 'three/addons/effects/OutlineEffect.js';
import { RectAreaLightUniformsLib } from 'three/addons/lights/RectAreaLightUniformsLib.js';
import { Line2 } from 'three/addons/lines/Line2.js';
import { LineGeometry } from 'three/addons/lines/LineGeometry.js';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { Lensflare, LensflareElement } from 'three/addons/objects/Lensflare.js';
import { MarchingCubes } from 'three/addons/objects/MarchingCubes.js';
import { Reflector } from 'three/addons/objects/Reflector.js';
import { Water } from 'three/addons/objects/Water.js';
import { Text } from 'troika-three-text';
import { box, card, paint, put, VERTEX_SHADER } from './apps.js';
import { panel, screenMaterial, stage } from './stage.js';

const TINT = '#include <color_fragment>';

function mirror(scene, x, turn) {
  const glass = new Reflector(new T.PlaneGeometry(4, 4), { textureWidth: 48, textureHeight: 48 });
  return put(scene, glass, x, 0.8, -2).rotateY(turn);
}

function batchOf(scene) {
  const batch = put(scene, new T.BatchedMesh(6, 2000, 4000, new T.MeshLambertMaterial()));
  const shapes = [new T.BoxGeometry(), new T.SphereGeometry(0.6, 8, 6)].map((shape) =>
    batch.addGeometry(shape),
  );
  const add = (i) => {
    const id = batch.addInstance(shapes[i % 2]);
    batch.setMatrixAt(id, new T.Matrix4().setPosition((i % 4) * 0.7 - 1.2, Math.floor(i / 4), i * 0.1));
    batch.setColorAt(id, new T.Color().setHSL(i / 8, 1, 0.5));
  };
  for (let i = 0; i < 6; i++) add(i);
  return { batch, shapes, add };
}

export const apps = {
  'onBeforeCompile, with live uniforms'({ scene }) {
    const shared = { value: new T.Color('red') };
    const meshes = [-1.2, 0, 1.2].map((x) => put(scene, box('white'), x));
    let amount = '0.5';
    for (const { material } of meshes) {
      material.customProgramCacheKey = () => amount;
      material.onBeforeCompile = (shader) => {
        Object.assign(shader.uniforms, { tint: shared, lift: { value: 0 } });
        shader.fragmentShader = `uniform vec3 tint;\n${shader.fragmentShader.replace(TINT, `diffuseColor.rgb = tint * ${amount};`)}`;
        shader.vertexShader = `uniform float lift;\n${shader.vertexShader.replace('<begin_vertex>', '<begin_vertex>\ntransformed.y += lift;')}`;
        material.userData.shader = shader;
      };
    }
    return (frame) => {
      shared.value.g += 0.2;
      meshes[0].material.userData.shader.uniforms.lift.value += 0.2;
      if (frame !== 3) return;
      amount = '1.0';
      meshes[1].material.needsUpdate = true;
    };
  },

  'one material, set for each object in its callback'({ scene }) {
    const material = screenMaterial('vec4(tint, 1.0)', { tint: new T.Color() }, 'uniform vec3 tint;');
    const follower = put(scene, box('white'), 0, -1.5);
    follower.renderOrder = 1;
    let hue = 0;
    for (const x of [1.5, -1.5, 0, 99]) {
      put(scene, panel(material, 1), x).onBeforeRender = function () {
        hue += 0.13;
        material.uniforms.tint.value.setHSL(hue % 1, 1, 0.5);
        material.uniformsNeedUpdate = true;
        follower.material.color.setHSL(hue % 1, 1, 0.5);
        this.rotateZ(0.2);
        if (x === 0) this.updateMatrixWorld();
      };
    }
    return () => {};
  },

  'callbacks of materials, groups and the scene'({ scene, renderer }) {
    const materials = ['red', 'lime', 'blue'].map((color) => new T.MeshBasicMaterial({ color }));
    const cube = put(scene, new T.Mesh(new T.BoxGeometry(2, 2, 2), [...materials, ...materials]));
    const front = put(scene, box('white'), 0, 0, -2);
    front.renderOrder = 1;
    cube.onAfterRender = () => renderer.clearDepth();
    materials[1].onBeforeRender = (_renderer, _scene, _camera, _geometry, object, group) =>
      materials[1].color.setRGB(group.materialIndex / 5, Math.abs(object.modelViewMatrix.elements[0]), 0);
    scene.onBeforeRender = () => front.material.color.multiplyScalar(0.8);
    return () => cube.rotateY(0.3);
  },

  'two mirrors, and shadows'(app) {
    const move = stage(app);
    app.renderer.shadowMap.enabled = move.sun.castShadow = true;
    mirror(app.scene, -2, 0.7);
    mirror(app.scene, 2, -0.7);
    return move;
  },

  'a mirror behind glass'(app) {
    mirror(app.scene, 0, 0);
    put(
      app.scene,
      box('white', T.MeshPhysicalMaterial, { transmission: 1, roughness: 0, thickness: 1 }),
      0.5,
      0.8,
      2,
    );
    return stage(app, T.MeshBasicMaterial);
  },

  water(app) {
    const waterNormals = Object.assign(new T.CanvasTexture(paint(220)), {
      wrapS: T.RepeatWrapping,
      wrapT: T.RepeatWrapping,
    });
    const water = new Water(new T.PlaneGeometry(20, 20), {
      textureWidth: 32,
      textureHeight: 32,
      waterNormals,
      distortionScale: 0.2,
    });
    put(app.scene, water, 0, -0.8).rotateX(-Math.PI / 2);
    const move = stage(app, T.MeshBasicMaterial);
    return () => {
      move();
      water.material.uniforms.time.value += 1;
    };
  },

  'cascaded shadow maps'(app) {
    const { scene, camera, renderer } = app;
    const move = stage(app);
    scene.remove(move.sun);
    renderer.shadowMap.enabled = true;
    const lightDirection = new T.Vector3(-1, -2, -1).normalize();
    const csm = new CSM({
      camera,
      parent: scene,
      cascades: 2,
      shadowMapSize: 64,
      maxFar: 12,
      lightDirection,
    });
    for (const { material } of [move.floor, move.cube, move.knot]) csm.setupMaterial(material);
    app.draw = () => {
      camera.updateMatrixWorld();
      csm.update();
      renderer.render(scene, camera);
    };
    return () => camera.translateX(0.2);
  },

  async "troika's text"({ scene }) {
    const texts = ['Ab', 'Cd'].map((text, i) =>
      put(
        scene,
        Object.assign(new Text(), {
          text,
          font,
          fontSize: 2,
          color: 'gold',
          outlineWidth: i * 0.1,
          outlineColor: 'red',
        }),
        -2,
        2.5 - 2 * i,
      ),
    );
    const sync = () => Promise.all(texts.map((text) => new Promise((resolve) => text.sync(resolve))));
    await sync();
    return async (frame) => {
      texts[0].color = new T.Color().setHSL(frame / 5, 1, 0.5);
      if (frame !== 3) return;
      for (const text of texts) text.text += 'bA';
      await sync();
    };
  },

  'wide lines and a lens flare'({ scene }) {
    const material = new LineMaterial({ color: 'lime', linewidth: 3, transparent: true });
    put(scene, new Line2(new LineGeometry().setPositions([-2, 0, 0, 0, 2, 0, 2, -1, 0]), material));
    const flare = put(scene, new Lensflare(), -0.5, 0.5);
    for (const distance of [0, 1])
      flare.addElement(new LensflareElement(new T.CanvasTexture(paint(40)), 12, distance));
    return () => {
      material.linewidth += 1;
      material.opacity -= 0.1;
      flare.position.x += 0.2;
    };
  },

  'an outline effect and marching cubes'(app) {
    const { scene, camera, renderer } = app;
    const blobs = put(scene, new MarchingCubes(10, new T.MeshNormalMaterial(), false, false, 2000));
    blobs.scale.setScalar(2.5);
    const effect = new OutlineEffect(renderer, { defaultThickness: 0.03, defaultColor: [1, 1, 0] });
    app.draw = () => {
      renderer.clear();
      effect.render(scene, camera);
    };
    const advance = (frame) => {
      blobs.reset();
      blobs.addBall(0.4 + frame / 30, 0.5, 0.5, 1, 12);
      blobs.update();
    };
    advance(0);
    return advance;
  },

  'edits to ShaderLib and to a prototype'(app) {
    const { scene } = app;
    const { matcap } = T.ShaderLib;
    const { fragmentShader } = matcap;
    const { prototype } = T.MeshMatcapMaterial;
    // Both sides make these edits, and the first to tidy up takes them out.
    if (matcap.uniforms.glow === undefined) {
      matcap.uniforms.glow = { value: new Float32Array([1, 0, 0]) };
      matcap.fragmentShader = `uniform vec3 glow;\n${fragmentShader.replace(TINT, 'diffuseColor.rgb = glow;')}`;
      prototype.onBeforeCompile = (shader) => {
        shader.vertexShader = shader.vertexShader.replace(
          '<begin_vertex>',
          '<begin_vertex>\ntransformed.x *= 3.0;',
        );
      };
      app.tidy = () => {
        Object.assign(matcap, { fragmentShader });
        delete matcap.uniforms.glow;
        delete prototype.onBeforeCompile;
      };
    }
    put(scene, box('white', T.MeshMatcapMaterial));
    return (frame) => matcap.uniforms.glow.value.set([frame / 4], 1);
  },

  'getters, structs, uniform groups and model-view matrices'({ scene }) {
    const state = { fade: 1 };
    class Fading extends T.MeshBasicMaterial {
      get opacity() {
        return state.fade;
      }
      set opacity(_) {}
    }
    class Spot {
      at = new T.Vector2(0.5, 0.5);
      radius = 0.1;
    }
    const fading = put(scene, box('red', Fading, { transparent: true }), -1.5);
    const gain = new T.Uniform(0.2);
    const spot = new Spot();
    const material = new T.ShaderMaterial({
      uniforms: { spot: { value: spot }, seen: { value: fading.modelViewMatrix } },
      uniformsGroups: [new T.UniformsGroup().setName('Shared').add(gain)],
      vertexShader: VERTEX_SHADER,
      fragmentShader: `struct Spot { vec2 at; float radius; }; uniform Spot spot; uniform Shared { float gain; }; uniform mat4 seen;
        varying vec2 at; void main() { gl_FragColor = vec4(step(distance(at, spot.at), spot.radius), gain, abs(seen[0][0]), 1); }`,
    });
    put(scene, panel(material), 1).renderOrder = 1;
    material.transparent = true;
    return () => {
      state.fade -= 0.2;
      spot.radius += 0.1;
      gain.value += 0.2;
      fading.rotateY(0.3);
    };
  },

  'sort functions'(app) {
    const { scene, renderer } = app;
    const cards = ['red', 'lime', 'blue'].map((color, i) =>
      put(scene, card({ color, transparent: true, depthTest: false }), i / 2, 0, i),
    );
    let first = 0;
    const rank = ({ object }) => (cards.indexOf(object) + first) % 3;
    renderer.setTransparentSort((a, b) => rank(a) - rank(b));
    app.tidy = () => renderer.setTransparentSort(null);
    return () => first++;
  },

  'a batched mesh, with shadows'(app) {
    const move = stage(app);
    const { batch, shapes, add } = batchOf(app.scene);
    app.renderer.shadowMap.enabled = move.sun.castShadow = batch.castShadow = true;
    return (frame) => {
      batch.setMatrixAt(0, new T.Matrix4().setPosition(-2, frame / 3, 0));
      if (frame === 1) batch.setVisibleAt(1, false);
      if (frame === 2) batch.deleteInstance(2).setGeometryIdAt(3, shapes[0]);
      if (frame === 3) batch.setInstanceCount(40);
      if (frame === 4) for (let i = 6; i < 10; i++) add(i);
    };
  },

  'a batched mesh with its own sort'(app) {
    stage(app);
    const { batch } = batchOf(app.scene);
    batch.material.depthTest = false;
    let first = 0;
    batch.setCustomSort((list) => list.sort((a, b) => ((a.index + first) % 6) - ((b.index + first) % 6)));
    return () => first++;
  },

  'callbacks of shadows'(app) {
    const move = stage(app);
    const instances = put(
      app.scene,
      new T.InstancedMesh(new T.BoxGeometry(), move.cube.material, 2),
      0,
      0,
      1,
    );
    instances.setMatrixAt(1, new T.Matrix4().setPosition(1.5, 0, 1));
    app.renderer.shadowMap.enabled = move.sun.castShadow = instances.castShadow = true;
    instances.count = 1;
    instances.onBeforeShadow = () => Object.assign(instances, { count: 2 });
    instances.onAfterShadow = () => Object.assign(instances, { count: 1 });
    return move;
  },

  'an area light'({ scene }) {
    if (T.UniformsLib.LTC_FLOAT_1 === undefined) RectAreaLightUniformsLib.init();
    const light = put(scene, new T.RectAreaLight('orange', 5, 2, 2), 0, 0, 2);
    put(scene, panel(new T.MeshStandardMaterial({ roughness: 0.4 }), 5));
    return () => light.translateX(0.3);
  },
};
