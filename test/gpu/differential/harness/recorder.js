// Collects the outcome of one case: its steps with their refusals, its notes and its bytes.
const ERROR_CLASSES = ['GPUValidationError', 'GPUOutOfMemoryError', 'GPUInternalError'];

export class Recorder {
  /** `stray` holds the errors outside any step, of which there must be none. */
  outcome = { steps: [], notes: [], bytes: [], stray: [] };
  #step;
  #pending = [];
  #thrown = new Set();

  constructor(globals) {
    this.globals = globals;
  }

  classOf(error) {
    return error && (ERROR_CLASSES.find((name) => error instanceof this.globals[name]) ?? 'no GPUError');
  }

  stray(where, error) {
    this.outcome.stray.push(`${where}: ${this.classOf(error)}: ${error.message.split('\n')[0]}`);
  }

  /** Only calls in a step get an error scope each. Elsewhere that could hide work that is out of order. */
  around(name, call) {
    if (!this.#step) return call();
    const { device, calls } = this.#step;
    const refusals = [];
    calls.push(refusals);
    const failed = (verb, error) => {
      this.#thrown.add(error);
      const reason = error.reason ? ` (${error.reason})` : '';
      refusals[1] = { how: `${name} ${verb} ${error.name}${reason}`, message: error.message };
    };
    device.pushErrorScope('validation');
    try {
      const result = call();
      if (result instanceof Promise) this.#pending.push(result.catch((error) => failed('rejects', error)));
      return result;
    } catch (error) {
      failed('throws', error);
      throw error;
    } finally {
      const scoped = (error) => {
        const type = this.classOf(error);
        const how = type === 'GPUValidationError' ? name : `${name} gives ${type}`;
        if (error) refusals[0] = { how, message: error.message };
      };
      this.#pending.push(device.popErrorScope().then(scoped));
    }
  }

  /** `expected` is the first refusal, such as 'finish' or 'mapAsync rejects AbortError'. Null is none; undefined, any. */
  async step(device, label, expected, work) {
    this.#step = { device, label, expected, calls: [] };
    this.outcome.steps.push(this.#step);
    try {
      await work();
    } catch (error) {
      if (!this.#thrown.has(error)) throw error;
    } finally {
      this.#step = undefined;
    }
  }

  async finish() {
    await Promise.all(this.#pending);
    const steps = this.outcome.steps.map(({ label, expected, calls }) => ({
      label,
      expected,
      refusals: calls.flat().filter(Boolean),
    }));
    return { ...this.outcome, steps };
  }
}
