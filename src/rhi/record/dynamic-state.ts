import type { Address } from '../../memory/views.js';
import { rhiContext } from '../context.js';
import type { PassDescription } from '../driver/descriptions.js';
import { encode, Op, wordsOf } from '../driver/stream.js';
import { Checker } from '../resources/checker.js';
import { passName } from './attachments.js';

const OPS = [Op.setViewport, Op.setScissorRect, Op.setBlendConstant, Op.setStencilReference];
const [VIEWPORT, SCISSOR, BLEND_CONSTANT, STENCIL_REFERENCE] = OPS.keys();

export const MAX_DYNAMIC_WORDS = OPS.reduce((sum, op) => sum + wordsOf(op), 0);

/** The fields of each of those commands, in that order. */
export type DynamicValues = readonly (readonly number[])[];

/** The state of a pass that is not in its pipelines. Each range of a `drawParallel` inherits it. */
export class DynamicState {
  /** Replaced, never changed, so that it can be saved by reference. */
  values: DynamicValues;
  private changed = -1;
  private readonly pass: PassDescription;
  private readonly check: Checker;

  constructor(pass: PassDescription) {
    const { width, height } = pass;
    this.pass = pass;
    this.check = new Checker(passName(pass.label));
    this.values = [[0, 0, width, height, 0, 1], [0, 0, width, height], [0, 0, 0, 0], [0]];
  }

  setViewport(x: number, y: number, width: number, height: number, minDepth: number, maxDepth: number): void {
    const values = [x, y, width, height, minDepth, maxDepth];
    const depthsFit = minDepth >= 0 && minDepth <= maxDepth && maxDepth <= 1;
    const side = rhiContext().limits.maxTextureDimension2D;
    const fits = (start: number, length: number): boolean =>
      length >= 0 && length <= side && start >= -2 * side && start + length < 2 * side;
    if (!values.every(Number.isFinite) || !fits(x, width) || !fits(y, height) || !depthsFit) {
      this.check.fail(
        `the viewport ${values.join(', ')} does not fit. Keep its sides from 0 to ${side}, its corners within ${2 * side} of the origin, and its depths in order from 0 to 1.`,
        'RP_OUT_OF_BOUNDS',
      );
    }
    // Vulkan takes a viewport with no height, but none with no width.
    this.set(VIEWPORT, Math.fround(width) === 0 ? [0, 0, 1, 0, minDepth, maxDepth] : values);
  }

  setScissorRect(x: number, y: number, width: number, height: number): void {
    const values = [x, y, width, height];
    if (!values.every(Number.isInteger) || !this.contains(x, y, width, height))
      this.check.fail(
        `the scissor ${values.join(', ')} does not fit. Keep it within ${this.pass.width}x${this.pass.height}, in whole pixels.`,
        'RP_OUT_OF_BOUNDS',
      );
    this.set(SCISSOR, values);
  }

  setBlendConstant(color: ArrayLike<number>): void {
    this.check.sequence('the blend constant', color, 4);
    this.set(
      BLEND_CONSTANT,
      [0, 1, 2, 3].map((channel) => this.check.number('the blend constant', color?.[channel])),
    );
  }

  setStencilReference(reference: number): void {
    this.set(STENCIL_REFERENCE, [this.check.integer('the stencil reference', reference, 0, 255)]);
  }

  /** Takes on `values`, all of which are then written again. */
  restore(values: DynamicValues): void {
    this.values = values;
    this.changed = -1;
  }

  /** Writes what has changed, and returns the address after it. */
  write(start: Address): Address {
    let at = start;
    for (let index = 0; this.changed !== 0 && index < OPS.length; index++) {
      if (this.changed & (1 << index)) at = encode(at, OPS[index], this.values[index]);
    }
    this.changed = 0;
    return at;
  }

  private set(index: number, fields: number[]): void {
    this.values = this.values.with(index, fields);
    this.changed |= 1 << index;
  }

  private contains(x: number, y: number, width: number, height: number): boolean {
    return (
      Math.min(x, y, width, height) >= 0 && x + width <= this.pass.width && y + height <= this.pass.height
    );
  }
}
