import * as THREE from 'three/webgpu';

export const SIDE = 128;

/** A canvas, a scene and a camera that looks down at the origin. three.js prints uncaptured errors itself. */
export class Stage {
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera(45, 1, 0.5, 40);

  constructor(createCanvas) {
    this.canvas = createCanvas(SIDE, SIDE);
    this.scene.background = new THREE.Color(0x203048);
    this.camera.position.set(0.7, 2.3, 4.1);
    this.camera.lookAt(0, 0, 0);
  }

  async start(options) {
    this.renderer = new THREE.WebGPURenderer({ canvas: this.canvas, ...options });
    // Time moves only in `draw`, however many animation frames go by.
    this.renderer.frameAutoUpdate = false;
    await this.renderer.init();
    const { isWebGPUBackend, compatibilityMode } = this.renderer.backend;
    if (!isWebGPUBackend || compatibilityMode) throw new Error('three.js is not on a core WebGPU device.');
    return this.renderer;
  }

  add(object, position = [0, 0, 0]) {
    object.position.set(...position);
    this.scene.add(object);
    return object;
  }

  addMesh(geometry, material, position) {
    const mesh = this.add(new THREE.Mesh(geometry, material), position);
    return Object.assign(mesh, { castShadow: true, receiveShadow: true });
  }

  addLights() {
    this.add(new THREE.AmbientLight(0xffffff, 0.4));
    this.add(new THREE.DirectionalLight(0xffffff, 2.5), [2, 4, 3]);
  }

  addKnot(material = new THREE.MeshNormalMaterial()) {
    return this.addMesh(new THREE.TorusKnotGeometry(0.7, 0.24, 48, 8), material, [0, 0.2, 0]);
  }

  addFloor(material, side = 6) {
    return this.addMesh(new THREE.PlaneGeometry(side, side).rotateX(-Math.PI / 2), material, [0, -1, 0]);
  }

  draw(render = () => this.renderer.render(this.scene, this.camera)) {
    this.renderer.updateFrame(1 / 60);
    render();
  }

  /** Draws a last frame, and gives the scene's result. */
  async finish(render) {
    this.draw(render);
    return { picture: await this.canvas.readPixels() };
  }
}
