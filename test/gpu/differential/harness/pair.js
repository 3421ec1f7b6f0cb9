// Dawn and the module under test, side by side. GPU_MODULE names another one: 'webgpu' tests the cases themselves.
import { problemsOf } from './compare.js';
import { Side } from './side.js';

export class Pair {
  #sides;

  constructor({ validate = true } = {}) {
    const module = process.env.GPU_MODULE ?? 'renderpipe/gpu';
    // The layer prints nothing for Dawn, so its silence would prove nothing.
    const ours = new Side(module, { validate: validate && module !== 'webgpu' });
    this.#sides = [new Side('webgpu', { validate: false }), ours];
  }

  async start() {
    const results = await Promise.allSettled(this.#sides.map((side) => side.start()));
    const failed = results.find(({ status }) => status === 'rejected');
    if (failed) throw failed.reason;
  }

  async compare(item) {
    const [dawn, ours] = await Promise.all(this.#sides.map((side) => side.run(item)));
    return { dawn, problems: problemsOf(dawn, ours) };
  }

  async close() {
    return (await Promise.all(this.#sides.map((side) => side.close()))).flat();
  }
}
