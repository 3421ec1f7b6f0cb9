// Changes that are easy to miss. Most come late, when objects are compared as rows and materials are watched.
import * as T from 'three';
import { Flow } from 'three/addons/modifiers/CurveModifier.js';
import { box, card, put } from './apps.js';
import { panel, screenMaterial, stage } from './stage.js';

export const apps = {
  'matrices that stop being updated'({ scene }) {
    const [stopped, moved, byHand] = [-1.5, 0, 1.5].map((x) => put(scene, box(), x));
    const group = put(scene, new T.Group(), 0, 1);
    byHand.matrixWorldAutoUpdate = false;
    return (frame) => {
      stopped.position.y += 0.3;
      moved.position.y -= 0.3;
      byHand.position.y += 0.3;
      byHand.matrixWorld.copy(byHand.matrix);
      stopped.matrixWorldAutoUpdate = frame < 3;
      scene.matrixWorldAutoUpdate = frame < 4;
      if (frame === 4) group.add(moved);
    };
  },

  'a mesh that is taken out of its scene and drawn alone'(app) {
    const mesh = put(put(app.scene, new T.Group(), 1), box());
    return (frame) => {
      mesh.rotateY(0.3);
      if (frame === 2) app.draw = () => app.renderer.render(mesh.removeFromParent(), app.camera);
    };
  },

  "an updateMatrixWorld that edits a child's geometry"({ scene }) {
    const helper = put(scene, new T.Group());
    const { geometry } = put(helper, box());
    helper.updateMatrixWorld = (force) => {
      geometry.attributes.position.setY(16, helper.userData.top ?? 0.5);
      geometry.attributes.position.needsUpdate = true;
      T.Group.prototype.updateMatrixWorld.call(helper, force);
    };
    return (frame) => (helper.userData.top = 0.5 + frame / 2);
  },

  'defines that the application has kept'({ scene }) {
    const defines = { RED: '0.0' };
    const material = Object.assign(screenMaterial('vec4(RED, at, 1.0)', {}), { defines });
    const mesh = put(scene, panel(material));
    return (frame) => {
      mesh.rotateZ(0.2);
      if (frame < 4) return;
      defines.RED = '1.0';
      material.needsUpdate = true;
    };
  },

  'an instanced geometry that grows'({ scene }) {
    const geometry = new T.InstancedBufferGeometry().copy(new T.PlaneGeometry(0.3, 0.3));
    const vertexShader =
      'attribute float x; void main() { gl_Position = vec4(position.x + x, position.y, 0.0, 1.0); }';
    put(scene, new T.Mesh(geometry, new T.ShaderMaterial({ vertexShader })));
    const grow = (frame) => {
      const places = Float32Array.from({ length: frame + 1 }, (_, i) => i * 0.4 - 0.8);
      geometry.setAttribute('x', new T.InstancedBufferAttribute(places, 1));
      geometry.instanceCount = places.length;
      delete geometry._maxInstanceCount;
    };
    grow(0);
    return grow;
  },

  'instances without their array, taken out and put back'({ scene }) {
    const mesh = put(scene, new T.InstancedMesh(new T.BoxGeometry(), new T.MeshBasicMaterial(), 1));
    mesh.computeBoundingSphere();
    mesh.instanceMatrix.onUpload(() => (mesh.instanceMatrix.array = null));
    return (frame) => scene[frame === 2 ? 'remove' : 'add'](mesh.rotateY(0.3));
  },

  'a light with a frozen shadow, taken out and put back'(app) {
    const move = stage(app);
    const { sun } = move;
    app.renderer.shadowMap.enabled = sun.castShadow = true;
    Object.assign(sun.shadow, { autoUpdate: false, needsUpdate: true });
    return (frame) => {
      move();
      app.scene[frame === 2 ? 'remove' : 'add'](sun);
    };
  },

  "the helper of a moving light's shadow"(app) {
    const move = stage(app);
    const { sun } = move;
    app.renderer.shadowMap.enabled = sun.castShadow = true;
    return (frame) => {
      move();
      if (frame === 1) app.scene.add(new T.CameraHelper(sun.shadow.camera));
      if (frame < 4) sun.position.x -= 1;
    };
  },

  async 'a translucent SVG image'({ scene }) {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">
      <rect width="6" height="5" fill="red" opacity="0.6"/></svg>`;
    const blob = new Blob([svg], { type: 'image/svg+xml' });
    for (const [i, url] of [
      `data:image/svg+xml,${encodeURIComponent(svg)}`,
      URL.createObjectURL(blob),
    ].entries())
      put(scene, card({ map: await new T.TextureLoader().loadAsync(url), transparent: true }), i * 2 - 1);
    return () => scene.rotateZ(0.3);
  },

  "a scene's world matrix that is written to, as by a portal"({ scene }) {
    put(scene, box(), 1);
    scene.matrixAutoUpdate = false;
    return (frame) => {
      if (frame !== 3) scene.matrixWorld.makeRotationZ(frame / 3);
      else scene.translateY(1).updateMatrix();
    };
  },

  "an attribute's count"({ scene }) {
    const geometry = new T.PlaneGeometry(3, 3, 1, 8).toNonIndexed();
    put(scene, new T.Mesh(geometry, new T.MeshNormalMaterial()));
    return () => (geometry.attributes.position.count -= 6);
  },

  'an updateMatrixWorld that is overridden late'({ scene }) {
    const mesh = put(scene, box());
    return (frame) => {
      mesh.rotateY(0.3);
      if (frame !== 3) return;
      mesh.updateMatrixWorld = () => mesh.matrixWorld.makeTranslation(mesh.rotation.y, 0, 0);
    };
  },

  "a uniform of three.js's that onBeforeCompile replaces"({ scene }) {
    const thickness = { value: 0 };
    const { material } = put(scene, box('white', T.MeshPhysicalMaterial));
    material.onBeforeCompile = (shader) => {
      Object.assign(shader.uniforms, { thickness });
      shader.fragmentShader =
        'uniform float thickness; void main() { gl_FragColor = vec4(1.0, thickness, 0.0, 1.0); }';
    };
    return () => (thickness.value += 0.2);
  },

  'the angles of a bone whose quaternion is set'({ scene }) {
    const bone = put(scene, new T.Bone());
    put(bone, box(), 1);
    const follower = put(scene, box('teal'), -1.5);
    return (frame) => {
      bone.quaternion.setFromAxisAngle(new T.Vector3(0, 0.6, 0.8), frame / 2);
      if (frame === 2) bone.rotation.order = 'ZYX';
      if (frame === 3) bone.rotation.x += 1;
      follower.rotation.copy(bone.rotation);
    };
  },

  'numbers and colours of materials that keep changing'({ scene }) {
    const [one, other] = [-1, 1].map((x) => put(scene, card({ transparent: true }), x).material);
    return (frame) => {
      one.color.g -= 0.2;
      other.opacity -= 0.1;
      if (frame === 3) other.color = one.color;
      if (frame === 4) one.color = new T.Color('lime');
    };
  },

  'a mesh along a curve, whose onBeforeCompile marks the shader'({ scene }) {
    const points = [new T.Vector3(1, 0, -1), new T.Vector3(1, 1, 1), new T.Vector3(-1, 0, 1)];
    const flow = new Flow(new T.Mesh(new T.BoxGeometry(2, 0.3, 0.3, 8), new T.MeshNormalMaterial()));
    flow.updateCurve(0, new T.CatmullRomCurve3(points, true));
    scene.add(flow.object3D);
    return () => flow.moveAlongCurve(0.1);
  },
};
