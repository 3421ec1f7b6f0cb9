import { BaseSequencer } from 'vitest/node';

/** Folders whose files are short to read and long to run: they start browsers, displays or many processes. */
const SLOW = /\/test\/(browser|docs|examples|non-isolated|package|stress|three|window)\//;

/** In a fresh checkout Vitest goes by size alone, so a slow file could start last and leave the other cores idle. */
export class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => SLOW.test(moduleId.slice(this.ctx.config.root.length));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}
