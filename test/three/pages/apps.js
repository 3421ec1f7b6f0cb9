// Small applications. Each fills a scene, and returns what it does before each frame after the first.
import * as T from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

export function put(parent, object, x = 0, y = 0, z = 0) {
  object.position.set(x, y, z);
  parent.add(object);
  return object;
}

export const box = (color = 'orange', Material = T.MeshBasicMaterial, options = {}) =>
  new T.Mesh(new T.BoxGeometry(), new Material({ color, ...options }));
export const card = (options) => new T.Mesh(new T.PlaneGeometry(1.6, 1.6), new T.MeshBasicMaterial(options));

export function paint(
  hue,
  canvas = Object.assign(document.createElement('canvas'), { width: 8, height: 8 }),
) {
  const context = canvas.getContext('2d', { willReadFrequently: true });
  for (let i = 0; i < 64; i++) {
    context.fillStyle = `hsl(${hue + i * 3} 90% ${20 + i}%)`;
    context.fillRect(i % 8, i >> 3, 1, 1);
  }
  return canvas;
}

export function limb() {
  const geometry = new T.BoxGeometry(0.6, 3, 0.6, 1, 6);
  const { position } = geometry.attributes;
  const upper = Array.from({ length: position.count }, (_, i) => position.getY(i) / 3 + 0.5);
  geometry.setAttribute(
    'skinIndex',
    new T.Uint16BufferAttribute(
      upper.flatMap(() => [0, 1, 0, 0]),
      4,
    ),
  );
  geometry.setAttribute(
    'skinWeight',
    new T.Float32BufferAttribute(
      upper.flatMap((w) => [1 - w, w, 0, 0]),
      4,
    ),
  );
  const mesh = new T.SkinnedMesh(geometry, new T.MeshNormalMaterial());
  const hip = put(mesh, new T.Bone(), 0, -1.5);
  const knee = put(hip, new T.Bone(), 0, 1.5);
  knee.name = 'knee';
  mesh.bind(new T.Skeleton([hip, knee]));
  return mesh;
}

const bend = (name, axis) =>
  new T.AnimationClip(name, 1, [
    new T.QuaternionKeyframeTrack('knee.quaternion', [0, 1], [0, 0, 0, 1, ...axis.map((v) => v * 0.6), 0.8]),
  ]);

export const VERTEX_SHADER = `varying vec2 at;
  void main() { at = uv; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }`;

export const apps = {
  hierarchy({ scene }) {
    const arm = put(scene, new T.Group(), -1);
    const hand = put(arm, box('red'), 0, 1);
    const byHand = put(scene, box('teal'));
    const pivoted = put(scene, box('gold'), 1.5, -1);
    byHand.matrixAutoUpdate = false;
    if ('pivot' in pivoted) pivoted.pivot = new T.Vector3(0.5, 0.5, 0);
    return (frame) => {
      arm.rotation.z += 0.4;
      pivoted.rotation.z += 0.3;
      byHand.matrix.makeShear(frame / 4, 0, 0, 0, 0, 0).setPosition(1, 1, 0);
      if (frame === 1) hand.matrixAutoUpdate = false;
      if (frame === 2) pivoted.attach(hand);
      if (frame === 3) scene.remove(pivoted);
      if (frame === 4) arm.add(pivoted);
    };
  },

  'layers and draw order'({ scene, camera }) {
    // Ties are broken by the order of creation, which here is not that of the scene.
    const cards = ['red', 'lime', 'blue', 'white', 'cyan'].map((color, i) =>
      card({ color, depthTest: false, transparent: i > 2, opacity: 0.5 }),
    );
    for (const i of [2, 4, 0, 3, 1]) put(scene, cards[i], i / 3 - 1, i / 4);
    camera.position.set(0, 0, 5);
    camera.lookAt(0, 0, 0);
    return (frame) => {
      if (frame === 1) cards[0].renderOrder = 2;
      if (frame === 2) cards[1].layers.set(3);
      if (frame === 3) camera.layers.enable(3);
      if (frame === 4) cards[4].visible = false;
    };
  },

  instances({ scene }) {
    const mesh = put(
      scene,
      new T.InstancedMesh(new T.BoxGeometry(0.5, 0.5, 0.5), new T.MeshBasicMaterial(), 6),
    );
    for (let i = 0; i < 6; i++) {
      mesh.setMatrixAt(i, new T.Matrix4().setPosition(i * 0.7 - 2, 0, 0));
      mesh.setColorAt(i, new T.Color().setHSL(i / 6, 1, 0.5));
    }
    return (frame) => {
      mesh.setMatrixAt(frame, new T.Matrix4().setPosition(frame * 0.7 - 2, 1, 0));
      mesh.instanceMatrix.addUpdateRange(frame * 16, 16);
      mesh.instanceMatrix.needsUpdate = true;
      if (frame === 3) mesh.count = 5;
    };
  },

  'skin, with its helper'({ scene }) {
    const mesh = put(scene, limb());
    scene.add(new T.SkeletonHelper(mesh));
    const mixer = new T.AnimationMixer(mesh);
    mixer.clipAction(bend('side', [0, 0, 1])).play();
    return () => mixer.update(0.2);
  },

  'clips on the render thread'({ scene, renderer }) {
    const mesh = put(scene, limb());
    const mixer = renderer.createMixer?.(mesh) ?? new T.AnimationMixer(mesh);
    const side = mixer
      .clipAction(bend('side', [0, 0, 1]))
      .setLoop(T.LoopPingPong)
      .play();
    const forth = mixer.clipAction(bend('forth', [1, 0, 0])).setLoop(T.LoopOnce);
    forth.clampWhenFinished = true;
    mixer.addEventListener('finished', () => mesh.position.setX(1));
    return (frame) => {
      if (frame === 3) side.crossFadeTo(forth.play(), 1);
      mixer.update(0.6);
    };
  },

  morphs({ scene }) {
    const geometry = new T.BoxGeometry();
    const stretched = (x, y) => geometry.clone().scale(x, y, 1).attributes.position;
    geometry.morphAttributes.position = [stretched(4, 1), stretched(1, 4)];
    const mesh = put(scene, new T.Mesh(geometry, new T.MeshNormalMaterial()));
    return (frame) => {
      mesh.morphTargetInfluences[frame % 2] += 0.3;
    };
  },

  'lines, points and sprites'({ scene }) {
    const ring = new T.BufferGeometry().setFromPoints(new T.EllipseCurve(0, 0, 1, 1).getPoints(9));
    const dashes = new T.LineDashedMaterial({ dashSize: 0.3, gapSize: 0.2 });
    put(scene, new T.Line(ring, dashes), -1).computeLineDistances();
    put(scene, new T.LineLoop(ring, new T.LineBasicMaterial({ color: 'red' })), 1);
    scene.add(new T.AxesHelper(2));
    const points = put(scene, new T.Points(ring, new T.PointsMaterial({ size: 0.3 })), 0, 1);
    const sprite = put(scene, new T.Sprite(new T.SpriteMaterial({ color: 'lime' })), 0, -1);
    return () => {
      points.material.size += 0.1;
      dashes.gapSize += 0.1;
      sprite.center.x += 0.1;
      sprite.material.rotation += 0.2;
    };
  },

  'geometry edits'({ scene }) {
    const materials = ['red', 'lime', 'blue'].map((color) => new T.MeshBasicMaterial({ color }));
    const cube = put(scene, new T.Mesh(new T.BoxGeometry(), [...materials, ...materials]), -1);
    const data = new T.InterleavedBuffer(
      new Float32Array([0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1]),
      6,
    );
    const triangle = put(
      scene,
      new T.Mesh(new T.BufferGeometry(), new T.MeshBasicMaterial({ vertexColors: true })),
    );
    triangle.geometry.setAttribute('position', new T.InterleavedBufferAttribute(data, 3, 0));
    triangle.geometry.setAttribute('color', new T.InterleavedBufferAttribute(data, 3, 3));
    const stray = put(scene, box('white'), 0, -1.5);
    stray.geometry.translate(100, 0, 0);
    return (frame) => {
      data.array[1] -= 0.2;
      data.needsUpdate = true;
      if (frame === 1) cube.geometry.groups[4].materialIndex = 0;
      if (frame === 2) cube.geometry.setDrawRange(0, 27);
      if (frame === 3) triangle.geometry.dispose();
      if (frame === 3) cube.material[2] = materials[1];
      if (frame !== 4) return;
      for (let i = 0; i < 24; i++) stray.geometry.attributes.position.array[i * 3] -= 100;
      stray.geometry.attributes.position.needsUpdate = true;
      stray.geometry.boundingSphere = null;
    };
  },

  'built-in materials'({ scene }) {
    const kinds = [T.MeshLambertMaterial, T.MeshPhongMaterial, T.MeshToonMaterial, T.MeshPhysicalMaterial];
    const meshes = kinds.map((kind, i) => put(scene, box('orange', kind), i * 1.2 - 1.8));
    put(scene, new T.DirectionalLight('white', 2), 1, 2, 3);
    return (frame) => {
      for (const { material } of meshes) material.color.offsetHSL(0.1, 0, 0);
      if (frame === 2) meshes[3].material.clearcoat = 1;
      if (frame === 3) Object.assign(meshes[0].material, { transparent: true, needsUpdate: true });
      if (frame === 4) meshes[0].material.opacity = 0.4;
      if (frame === 4) meshes[1].material.wireframe = true;
    };
  },

  'shader uniforms'({ scene }) {
    const uniforms = {
      shift: new T.Uniform(0),
      tints: { value: [new T.Color('red'), new T.Color('blue')] },
      weights: { value: new Float32Array([1, 0.2]) },
      spot: { value: { at: new T.Vector2(0.5, 0.5), radius: 0.2 } },
      map: { value: new T.CanvasTexture(paint(0)) },
    };
    const material = new T.ShaderMaterial({
      uniforms,
      defines: { GAIN: '0.5' },
      vertexShader: VERTEX_SHADER,
      fragmentShader: `struct Spot { vec2 at; float radius; };
        varying vec2 at; uniform float shift, weights[2]; uniform vec3 tints[2]; uniform Spot spot; uniform sampler2D map;
        void main() {
          vec3 tint = tints[0] * weights[0] + tints[1] * weights[1];
          gl_FragColor = vec4(distance(at, spot.at) < spot.radius ? tint : texture2D(map, at + shift).rgb * GAIN, 1.0);
        }`,
    });
    put(scene, new T.Mesh(new T.PlaneGeometry(4, 4), material));
    return (frame) => {
      uniforms.shift.value += 0.1;
      uniforms.tints.value[0].g += 0.2;
      uniforms.weights.value[1] += 0.2;
      uniforms.spot.value.at.x -= 0.05;
      if (frame === 3) Object.assign(material, { defines: { GAIN: '1.0' }, needsUpdate: true });
    };
  },

  async textures({ scene }) {
    const image = await new T.TextureLoader().loadAsync(paint(100).toDataURL());
    image.colorSpace = T.SRGBColorSpace;
    const unflipped = Object.assign(image.clone(), { flipY: false });
    const canvas = new T.CanvasTexture(paint(0));
    const bitmap = new T.CanvasTexture(await createImageBitmap(paint(200)));
    const data = new T.DataTexture(
      Uint8Array.from({ length: 16 }, (_, i) => 255 - ((i * 70) % 200)),
      2,
      2,
    );
    data.needsUpdate = true;
    [image, unflipped, canvas, bitmap, data].map((map, i) =>
      put(scene, card({ map }), (i % 3) * 1.7 - 1.7, i < 3 ? 1 : -1),
    );
    return (frame) => {
      paint(frame * 40, canvas.image);
      data.image.data[frame] = 0;
      canvas.needsUpdate = data.needsUpdate = true;
      image.offset.x += 0.1;
      if (frame === 2) Object.assign(image, { wrapS: T.RepeatWrapping, needsUpdate: true });
      if (frame === 3) for (const map of [image, bitmap]) map.dispose();
    };
  },

  'layered, compressed and video textures'({ scene }) {
    const bytes = () => Uint8Array.from({ length: 32 }, (_, i) => (i * 53) % 256);
    const layers = new T.DataArrayTexture(bytes(), 2, 2, 2);
    const volume = new T.Data3DTexture(bytes(), 2, 2, 2);
    const block = { data: bytes().slice(0, 8), width: 4, height: 4 };
    const compressed = new T.CompressedTexture([block], 4, 4, T.RGB_S3TC_DXT1_Format);
    compressed.minFilter = T.LinearFilter;
    // Older releases have no such texture.
    const video = T.VideoFrameTexture ? new T.VideoFrameTexture() : new T.Texture();
    const material = new T.ShaderMaterial({
      uniforms: { layers: { value: layers }, volume: { value: volume } },
      vertexShader: VERTEX_SHADER,
      fragmentShader: `varying vec2 at; uniform sampler2DArray layers; uniform sampler3D volume;
        void main() { gl_FragColor = vec4(texture(layers, vec3(at, 1)).r, texture(volume, vec3(at, 0.7)).gb, 1); }`,
    });
    put(scene, new T.Mesh(new T.PlaneGeometry(1.6, 1.6), material), -1.7);
    put(scene, card({ map: compressed }));
    put(scene, card({ map: video }), 1.7);
    const advance = (frame) => {
      layers.image.data[16] = volume.image.data[17] = block.data[4] = frame * 60;
      layers.needsUpdate = volume.needsUpdate = compressed.needsUpdate = true;
      video.image?.close?.();
      video.setFrame?.(new VideoFrame(paint(frame * 50), { timestamp: frame }));
    };
    advance(0);
    return advance;
  },

  'lights and shadows'({ scene, renderer }) {
    renderer.shadowMap.enabled = true;
    const floor = put(scene, box('white', T.MeshLambertMaterial), 0, -1.5);
    floor.scale.set(8, 0.1, 8);
    const cube = put(scene, box('orange', T.MeshLambertMaterial));
    const sun = put(scene, new T.DirectionalLight(), 1, 4, 1);
    const spot = put(scene, new T.SpotLight('red', 30, 0, 0.6), -2, 3, 0);
    const bulb = put(scene, new T.PointLight('blue', 20), 2, 1, 1);
    scene.add(new T.HemisphereLight('cyan', 'brown', 0.3), new T.AmbientLight('white', 0.1), spot.target);
    for (const light of [sun, spot, bulb]) light.shadow.mapSize.set(64, 64);
    floor.receiveShadow = cube.castShadow = sun.castShadow = spot.castShadow = bulb.castShadow = true;
    return (frame) => {
      spot.target.position.x += 0.4;
      cube.position.x -= 0.2;
      bulb.intensity += 5;
      if (frame === 1) Object.assign(sun.shadow.camera, { left: -2, right: 2 }).updateProjectionMatrix();
      if (frame === 2) sun.shadow.autoUpdate = false;
      if (frame === 4) sun.shadow.needsUpdate = true;
    };
  },

  'fog, background and environment'({ scene }) {
    const sky = new T.CubeTexture([0, 60, 120, 180, 240, 300].map((hue) => paint(hue)));
    sky.needsUpdate = true;
    put(scene, box('white', T.MeshBasicMaterial, { envMap: sky }), -1);
    put(scene, box('white', T.MeshStandardMaterial, { metalness: 1, roughness: 0.3 }), 1);
    const faces = [0, 1, 2, 3, 4, 5].map(
      (i) => new T.DataTexture(new Uint8Array(16 * 16 * 4).fill(40 * i + 50), 16, 16),
    );
    scene.environment = Object.assign(new T.CubeTexture(faces), { needsUpdate: true });
    scene.background = new T.Color('navy');
    scene.fog = new T.Fog('red', 3, 9);
    return (frame) => {
      if (frame === 1) scene.fog.far = 6;
      if (frame === 2) scene.background = sky;
      if (frame === 3) scene.backgroundRotation.y = scene.environmentRotation.x = 1;
      if (frame === 4) scene.fog = new T.FogExp2('lime', 0.1);
    };
  },

  'a shader chunk of its own'({ scene }) {
    T.ShaderChunk.paint_fragment = 'gl_FragColor = vec4(at, 0.5, 1.0);';
    const fragmentShader = 'varying vec2 at;\nvoid main() {\n#include <paint_fragment>\n}';
    const material = new T.ShaderMaterial({ vertexShader: VERTEX_SHADER, fragmentShader });
    const cube = put(scene, new T.Mesh(new T.BoxGeometry(2, 2, 2), material));
    return () => cube.rotateY(0.3);
  },

  'orbit controls and levels of detail'({ scene, camera, renderer }) {
    const controls = new OrbitControls(camera, renderer.domElement);
    controls.autoRotate = true;
    scene.add(camera);
    put(camera, box('red'), 1, 1, -4);
    put(scene, new T.LOD().addLevel(box('lime'), 0).addLevel(box('blue'), 7));
    return (frame) => {
      camera.position.multiplyScalar(1.15);
      camera.fov -= 4;
      camera.updateProjectionMatrix();
      controls.update(2);
      if (frame === 4) controls.dispose();
    };
  },

  'renderer settings'({ scene, renderer }) {
    const cube = put(
      scene,
      box('orange', T.MeshBasicMaterial, { clippingPlanes: [new T.Plane(undefined, 0.2)] }),
    );
    cube.scale.setScalar(2);
    return (frame) => {
      if (frame === 1)
        Object.assign(renderer, { toneMapping: T.ReinhardToneMapping, toneMappingExposure: 2 });
      if (frame === 1) renderer.setClearColor('purple');
      if (frame === 2) renderer.localClippingEnabled = true;
      if (frame === 2) renderer.clippingPlanes = [new T.Plane(new T.Vector3(0, -1, 0), 0.5)];
      if (frame === 3) renderer.setSize(40, 30);
      if (frame === 4) renderer.setPixelRatio(1.5);
    };
  },

  'several views and an overlay'(app) {
    const { scene, camera, renderer } = app;
    const cube = put(scene, new T.Mesh(new T.BoxGeometry(), new T.MeshNormalMaterial()));
    const overlay = new T.Scene().add(card({ color: 'red' }));
    const flat = put(overlay, new T.OrthographicCamera(-4, 4, 4, -4), 0, 2, 5);
    app.draw = () => {
      renderer.autoClear = false;
      renderer.clear();
      renderer.setScissorTest(true);
      for (const x of [0, 32]) {
        renderer.setViewport(x, 0, 32, 64);
        renderer.setScissor(x, 8, 32, 48);
        cube.scale.setScalar(1 + x / 32);
        renderer.render(scene, camera);
      }
      renderer.setScissorTest(false);
      renderer.setViewport(0, 0, 64, 64);
      renderer.clearDepth();
      renderer.render(overlay, flat);
    };
    return () => cube.rotateY(0.3);
  },

  'a hidden subtree, shown later'({ scene }) {
    const group = put(scene, new T.Group());
    const [early, late] = [put(group, box('red'), -1), put(scene, limb(), 1)];
    group.visible = late.visible = false;
    const always = put(scene, box('teal'), 0, 1.5);
    return (frame) => {
      always.rotateY(0.3);
      early.material.color.g += 0.2;
      if (frame === 3) early.geometry = new T.SphereGeometry();
      group.visible = late.visible = frame % 2 === 0;
    };
  },

  'references kept from before the first frame'({ scene }) {
    const shared = new T.Color('red');
    const meshes = [-2, 0, 2].map((x) => put(scene, card({ map: new T.CanvasTexture(paint(x * 40)) }), x));
    meshes[0].material.color = meshes[1].material.color = shared;
    const [{ color, map }, { drawRange }] = [meshes[2].material, meshes[1].geometry];
    const { offset } = map;
    const { position } = meshes[0].geometry.attributes;
    // Its properties are those of the first, until it is given its own.
    const heir = Object.create(meshes[0].material, { id: { value: 1e6 }, uuid: { value: 'heir' } });
    put(scene, new T.Mesh(meshes[2].geometry, heir), 0, -2);
    return (frame) => {
      shared.g += 0.2;
      color.b -= 0.2;
      offset.x += 0.1;
      if (frame < 4) return;
      drawRange.count = 3;
      position.array[0] -= 0.5;
      position.version++;
      heir.map = map;
    };
  },
};
