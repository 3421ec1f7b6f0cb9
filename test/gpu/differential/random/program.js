// A seeded program of writes, encoders, submits, mappings and destructions. Its outcome is its refusals and last bytes.
import { BUFFER, MAP } from '../harness/flags.js';
import { COMMANDS } from './commands.js';
import { Dice } from './dice.js';
import { Pool } from './pool.js';

const ACTIONS_IN_PROGRAM = 40;

class Program {
  /** Encoders stay open and command buffers wait, so that other actions come between encoding and submit. */
  #open = [];
  #finished = [];
  #destroyed = new Set();
  #steps = 0;
  #isWatched;

  constructor(t, seed) {
    this.t = t;
    // An error scope around each call could make the device wait, and so hide work that is out of order.
    this.#isWatched = seed % 4 !== 0;
    this.dice = new Dice(seed);
    this.pool = new Pool(t, this.dice);
  }

  async run() {
    const { t, dice, pool } = this;
    const often = [
      this.encode,
      this.encode,
      this.encode,
      this.submit,
      this.submit,
      this.writeBuffer,
      this.writeTexture,
    ];
    t.device.pushErrorScope('validation');
    for (let count = 0; count < ACTIONS_IN_PROGRAM; count++) {
      await dice.pick(dice.chance(0.1) ? [this.map, this.map, this.destroy, this.add] : often).call(this);
    }
    await this.submit();
    t.note(
      'error outside steps',
      t.classOf(await t.device.popErrorScope()),
      this.#isWatched ? null : undefined,
    );
    const alive = (items) => [...items.entries()].filter(([, item]) => !this.#destroyed.has(item));
    for (const [, buffer] of alive(pool.buffers)) buffer.unmap();
    for (const [index, buffer] of alive(pool.buffers))
      await t.readBuffer(buffer, 'anything', `buffer ${index}`);
    for (const [index, texture] of alive(pool.textures))
      await t.readTexture(texture, 'anything', { label: `texture ${index}, ${texture.format}` });
  }

  #step(what, work) {
    this.#steps++;
    return this.#isWatched ? this.t.step(`${this.#steps} ${what}`, work) : work();
  }

  encode() {
    const { t, dice, pool } = this;
    if (this.#open.length === 0 || dice.chance(0.4))
      this.#open.push({ encoder: t.device.createCommandEncoder(), did: new Set() });
    const { encoder, did } = dice.pick(this.#open);
    return this.#step('encode', () => {
      for (let count = dice.int(1, 2); count > 0; count--) dice.pick(COMMANDS)(pool, encoder, did);
    });
  }

  async submit() {
    const { t, dice } = this;
    for (const { encoder, did } of this.#open.splice(0, dice.int(1, 3))) {
      await this.#step('finish', () => this.#finished.push({ commands: encoder.finish(), did }));
    }
    if (dice.chance(0.3)) this.#finished.reverse();
    const chosen = this.#finished.splice(0, dice.int(1, 3));
    if (chosen.length === 0) return;
    if (dice.slips()) this.#finished.push(chosen[0]);
    const did = new Set(chosen.flatMap((item) => [...item.did]));
    await this.#step(`submit of ${[...did].join(', ')}`, () =>
      t.queue.submit(chosen.map(({ commands }) => commands)),
    );
  }

  writeBuffer() {
    const { t, dice, pool } = this;
    const offset = dice.int(0, 192) * 4 + (dice.chance(0.05) ? dice.pick([2, 2048]) : 0);
    return this.#step('writeBuffer', () =>
      t.queue.writeBuffer(pool.buffer(BUFFER.COPY_DST), offset, dice.bytes(dice.int(0, 64) * 4)),
    );
  }

  writeTexture() {
    const { t, dice, pool } = this;
    const { places, size, counts, blockBytes } = pool.region(pool.texture());
    const layout = {
      offset: dice.int(0, 9),
      bytesPerRow: counts[0] * blockBytes + dice.int(0, 5),
      rowsPerImage: counts[1] + dice.int(0, 2),
    };
    const needed =
      layout.offset +
      layout.bytesPerRow * (layout.rowsPerImage * (counts[2] - 1) + counts[1] - 1) +
      counts[0] * blockBytes;
    const data = dice.bytes(needed + (dice.chance(0.05) ? -1 : dice.int(0, 3)));
    return this.#step('writeTexture', () => t.queue.writeTexture(places[0], data, layout, size));
  }

  /** Now and then the buffer stays mapped until it is next chosen, and spoils the submits that use it. */
  map() {
    const { t, dice, pool } = this;
    const buffer = dice.pick(
      pool.buffers.filter(
        (item) => item.usage & (BUFFER.MAP_READ | BUFFER.MAP_WRITE) && !this.#destroyed.has(item),
      ),
    );
    const [mode, offset] = [buffer.usage & BUFFER.MAP_READ ? MAP.READ : MAP.WRITE, dice.int(0, 64) * 8];
    return this.#step('map', async () => {
      buffer.unmap();
      pool.unusable.add(buffer);
      await buffer.mapAsync(mode, offset, 256);
      const range = new Uint8Array(buffer.getMappedRange(offset, 256));
      t.bytes(`mapped in step ${this.#steps}`, range, 'anything');
      if (mode === MAP.WRITE) range.set(dice.bytes(100), dice.int(0, 100));
      if (dice.chance(0.2)) return;
      buffer.unmap();
      pool.unusable.delete(buffer);
    });
  }

  destroy() {
    const victim = this.dice.pick(this.pool.usable([...this.pool.buffers, ...this.pool.textures]));
    this.#destroyed.add(victim);
    this.pool.destroy(victim);
  }

  add() {
    this.pool.addTexture();
  }
}

export const randomCase = (seed) => ({
  name: `random program ${seed} has the refusals and leaves the bytes that it does on Dawn`,
  seed,
  run: (t) => new Program(t, seed).run(),
});

export const randomCases = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, index) => randomCase(first + index));
