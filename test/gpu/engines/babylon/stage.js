import * as BABYLON from '@babylonjs/core';

export const SIDE = 128;

// Leaves out the banner. Babylon.js prints uncaptured errors as warnings.
BABYLON.Logger.LogLevels = BABYLON.Logger.WarningLogLevel | BABYLON.Logger.ErrorLogLevel;

/** A GLSL shader would have Babylon.js download its compilers. This fails the scene instead. */
class WgslEngine extends BABYLON.WebGPUEngine {
  prepareGlslangAndTintAsync() {
    throw new Error('The scene has a shader that is not WGSL.');
  }
}

/** A canvas, a scene with two lights, and a camera that looks down at the origin. */
export class Stage {
  constructor(createCanvas) {
    this.canvas = createCanvas(SIDE, SIDE);
  }

  async start(options) {
    this.engine = new WgslEngine(this.canvas, { antialias: false, ...options });
    await this.engine.initAsync();
    this.scene = new BABYLON.Scene(this.engine);
    this.scene.useConstantAnimationDeltaTime = true;
    this.camera = new BABYLON.ArcRotateCamera('camera', -1.4, 1.05, 4.8, BABYLON.Vector3.Zero(), this.scene);
    this.camera.maxZ = 40;
    new BABYLON.HemisphericLight('sky', BABYLON.Vector3.Up(), this.scene).intensity = 0.3;
    this.sun = new BABYLON.DirectionalLight('sun', new BABYLON.Vector3(-1.5, -3, 1), this.scene);
    return this.scene;
  }

  material(properties) {
    return Object.assign(new BABYLON.StandardMaterial('standard', this.scene), properties);
  }

  addKnot(material = this.material({ diffuseColor: new BABYLON.Color3(1, 0.5, 0.2) })) {
    const shape = { radius: 0.7, tube: 0.24, radialSegments: 48, tubularSegments: 8 };
    const knot = BABYLON.CreateTorusKnot('knot', shape, this.scene);
    knot.position.y = 0.2;
    return Object.assign(knot, { material });
  }

  addFloor(material = this.material({ diffuseColor: BABYLON.Color3.Gray() }), side = 6) {
    const floor = BABYLON.CreateGround('floor', { width: side, height: side }, this.scene);
    floor.position.y = -1;
    return Object.assign(floor, { material, receiveShadows: true });
  }

  /** Waits for shaders and textures, and then runs Babylon.js's own loop for two frames. */
  async draw() {
    await this.scene.whenReadyAsync(true);
    let frames = 0;
    await new Promise((resolve) => {
      this.engine.runRenderLoop(() => {
        this.scene.render();
        if (++frames === 2) resolve(this.engine.stopRenderLoop());
      });
    });
  }

  async finish() {
    await this.draw();
    return { picture: await this.canvas.readPixels() };
  }
}
