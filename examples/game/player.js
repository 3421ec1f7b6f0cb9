// The lantern keeper, whom the keys move and the camera follows.
import { painted } from './look.js';
import { keeperModel } from './person.js';
import { around, facing, rgb, Shapes } from './shapes.js';

/** In metres a second. */
const WALK = 2.4;
const RUN = 6.5;
/** The square lies between the tower and the stalls. */
const [INNERMOST, OUTERMOST] = [6.8, 45];
const FLAME = [0, 0.95, 0.55];

export class Player {
  position = [2, 0, 35.4];
  heading = Math.PI + 0.17;
  cameraHeading = this.heading;
  speed = 0;

  constructor(scene, paint) {
    this.scene = scene;
    this.body = scene.add(scene.addModel(keeperModel(), { material: painted }), {
      scale: 1.3,
      tint: rgb(0xfff0dc),
    });

    // Layer 0 blends the gaits. Layer 1 holds one arm out whatever the legs do, and layer 2 is for cheering.
    this.body.setClipLayer(1, { mask: ['Arm'] });
    this.body.play('Carry', { layer: 1 });
    this.body.setClipLayer(2, { mask: ['Spine'] });

    const shapes = new Shapes()
      .lathe(5, [0.02, -0.45, 0.016, 1.25], 0x6a4028, { lean: [0, 0.44] })
      .lathe(6, [0.09, 0.17, 0.09, 0.24, 0, 0.26], 0x241a2b, { at: FLAME })
      .lantern(10, 0.2, 0xff9a38, { at: FLAME, glow: 4.5 });
    const staff = scene.add(shapes.addTo(scene, paint));
    staff.setParent(this.body, { node: 'Hand' });
    this.light = scene.addLight({
      kind: 'point',
      position: FLAME,
      color: rgb(0xffa860),
      intensity: 0,
      range: 12,
      parent: staff,
    });
  }

  update(seconds, { forward, turn, hurry }) {
    const ease = (rate) => 1 - Math.exp(-rate * seconds);
    this.heading += 2.2 * turn * seconds;
    this.cameraHeading += (this.heading - this.cameraHeading) * ease(5);
    this.speed += (forward * (hurry && forward > 0 ? RUN : WALK) - this.speed) * ease(7);

    const step = around(this.heading, this.speed * seconds);
    const [x, z] = [this.position[0] + step[0], this.position[2] + step[2]];
    this.position = around(Math.atan2(x, z), Math.min(Math.max(Math.hypot(x, z), INNERMOST), OUTERMOST));
    this.body.set({ position: this.position, rotation: facing(this.heading) });

    // The gaits keep the same pace, so their feet agree while they are blended.
    const moving = Math.min(Math.abs(this.speed) / WALK, 1);
    const running = Math.max(this.speed - WALK, 0) / (RUN - WALK);
    const pace = (this.speed < 0 ? -1 : 1) * (1.4 + 0.8 * running);
    this.body.blend('Idle', { weight: 1 - moving });
    this.body.blend('Walk', { weight: moving * (1 - running), speed: pace });
    this.body.blend('Run', { weight: moving * running, speed: pace });

    const { time } = this.scene;
    this.light.set({ intensity: 11 + 0.9 * Math.sin(11 * time) * Math.sin(7 * time) });
    const ahead = (distance, y) =>
      around(this.cameraHeading, distance, y).map((value, axis) => value + this.position[axis]);
    this.scene.set({
      camera: { eye: ahead(-9, 4), target: ahead(6, 3.3), fov: 50 + 6 * running, near: 0.3, far: 150 },
    });
  }
}
