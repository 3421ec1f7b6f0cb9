// The rules. The lanterns of some guests have gone out: find them, and click them from nearby to light them again.
import { Crowd } from './crowd.js';
import { buildFestival } from './festival.js';
import { MAP_LAYER } from './hud.js';
import { painted } from './look.js';
import { dancerModel } from './person.js';
import { Player } from './player.js';
import { around, facing, rgb, Shapes } from './shapes.js';

/** Where each guest waits: the angle around the tower, and the distance from it. */
const GUESTS = [
  [0.16, 30.3],
  [-0.13, 27.6],
  [0.7, 38.4],
  [1.5, 27.6],
  [2.2, 16.6],
  [2.9, 33],
  [3.7, 11.9],
  [4.3, 38.4],
  [5.1, 27.6],
  [5.7, 16.6],
];
const REACH = 14;
const FLASH_SECONDS = 0.8;
const CHEER_SECONDS = 1.8;

export class Game {
  goal = GUESTS.length;
  isFrozen = false;
  message = { text: 'Find the guests whose lanterns have gone out, and click them', time: 0 };
  /** When each person was last clicked, for as long as that shows. */
  #greeted = new Map();
  /** What hangs on each guest who still waits. */
  #markers = new Map();
  #sparks = [];

  constructor(scene, crowdSize) {
    this.scene = scene;
    const paint = scene.addMaterial(painted);
    this.moveScenery = buildFestival(scene, paint);
    this.player = new Player(scene, paint);
    this.people = scene.addModel(dancerModel(), { material: painted });
    this.crowd = new Crowd(scene, this.people, crowdSize);

    const wisp = new Shapes().lathe(4, [0, 0, 0.15, 0.28, 0, 0.5], 0x40d8ff, { glow: 4 }).addTo(scene, paint);
    const dot = new Shapes().lathe(10, [2.6, 1, 0, 1], 0x40d8ff).addTo(scene);
    this.places = GUESTS.map(([angle, radius]) => around(angle, radius));
    for (const [index, position] of this.places.entries()) {
      const guest = scene.add(this.people, {
        position,
        rotation: facing(index - 0.5),
        scale: 1.15,
        tint: rgb(0xffc050),
      });
      guest.play('Droop', { time: index });
      this.people.materials[0].setFor(guest, { gloom: 1 });
      const markers = [
        scene.add(wisp, { position: [0, 1.85, 0.1] }),
        scene.add(dot, { layers: [MAP_LAYER] }),
      ];
      for (const marker of markers) marker.setParent(guest);
      this.#markers.set(guest, markers);
    }
    const arrow = new Shapes().lathe(3, [3.6, 0, 0, 1], 0xffffff, { at: [0, 3, 0] }).addTo(scene);
    scene
      .add(arrow, { rotation: facing(Math.PI), scale: [0.9, 1, 1.3], layers: [MAP_LAYER] })
      .setParent(this.player.body);
  }

  get waiting() {
    return [...this.#markers.keys()];
  }

  get score() {
    return this.goal - this.#markers.size;
  }

  /** Takes whatever instance was clicked, or none. Anyone flashes and cheers, but only a guest who waits scores. */
  greet(instance) {
    // A wisp stands for the guest that it hangs over.
    const person = instance?.parent ?? instance;
    if (person?.model !== this.people) return;
    if (this.#markers.has(person)) {
      const [x, , z] = person.worldMatrix().subarray(12);
      const [playerX, , playerZ] = this.player.position;
      if (Math.hypot(x - playerX, z - playerZ) > REACH) return this.#say('Too far away. Walk closer');
      this.#light(person);
    }
    this.#cheer(person);
  }

  update(seconds, controls) {
    const { scene, player } = this;
    const step = this.isFrozen ? 0 : seconds;
    scene.time += step;
    player.update(step, controls);
    this.crowd.update(step, [player.position, ...this.places]);
    this.moveScenery(scene.time);
    for (const [wisp] of this.#markers.values())
      wisp.set({
        position: [0, 1.85 + 0.08 * Math.sin(3 * scene.time), 0.1],
        rotation: facing(2 * scene.time),
      });

    for (const [person, time] of this.#greeted) {
      const age = scene.time - time;
      const [material] = person.model.materials;
      if (person !== player.body)
        material.setFor(person, { flash: Math.max(1 - age / FLASH_SECONDS, 0) ** 2 });
      if (age < CHEER_SECONDS) continue;
      material.clearFor(person);
      person.play(null, { layer: 2, fade: 0.4 });
      this.#greeted.delete(person);
    }
    while (this.#sparks[0]?.until < scene.time) this.#sparks.shift().emitter.remove();
  }

  #light(guest) {
    for (const marker of this.#markers.get(guest)) marker.remove();
    this.#markers.delete(guest);
    this.people.materials[0].clearFor(guest);
    guest.play('Dance', { fade: 0.4 });
    const emitter = this.scene.addEmitter({
      source: { instance: guest, node: 'Head', offset: [0, 0.6, 0] },
      count: 140,
      lifetime: 1.1,
      velocity: [0, 4, 0],
      spread: 2.6,
      gravity: [0, -4, 0],
      drag: 1.2,
      size: 0.05,
      colors: [
        [6, 3, 0.8],
        [6, 1.4, 0.5],
      ],
      glows: true,
    });
    this.#sparks.push({ emitter, until: this.scene.time + CHEER_SECONDS });
    this.#cheer(this.player.body);
    const left = this.goal - this.score;
    this.#say(
      left > 0
        ? `A lantern is lit! ${left} to go`
        : `Every lantern is lit, in ${Math.round(this.scene.time)} seconds!`,
    );
  }

  #cheer(person) {
    person.play('Cheer', { layer: 2, fade: 0.2 });
    this.#greeted.set(person, this.scene.time);
  }

  #say(text) {
    this.message = { text, time: this.scene.time };
  }
}
