import { Vector4 } from 'three';
import type { Binding } from './frames/coverage.js';

export type Area = [area: Vector4] | [x: number, y: number, width: number, height: number];

/** The canvas's size, viewport and scissor as the real renderer will have them, so that the page can answer at once. */
export class ViewportState {
  /** In CSS pixels. */
  width: number;
  height: number;
  pixelRatio = 1;
  /** In device pixels. */
  readonly buffer: { width: number; height: number };
  readonly viewport: Vector4;
  readonly scissor: Vector4;
  isScissorOn = false;
  /** Of the bound target, in its pixels. */
  readonly current: Vector4;
  readonly #binding: Binding;

  constructor({ width, height }: { width: number; height: number }, binding: Binding) {
    this.width = width;
    this.height = height;
    this.buffer = { width, height };
    this.viewport = new Vector4(0, 0, width, height);
    this.scissor = this.viewport.clone();
    this.current = this.viewport.clone();
    this.#binding = binding;
  }

  resize(width: number, height: number, pixelRatio: number): void {
    Object.assign(this, { width, height, pixelRatio });
    Object.assign(this.buffer, {
      width: Math.floor(width * pixelRatio),
      height: Math.floor(height * pixelRatio),
    });
    this.setViewport([0, 0, width, height]);
  }

  setViewport(area: Area): void {
    setArea(this.viewport, area);
    this.current
      .copy(this.viewport)
      .multiplyScalar(this.#binding.target === null ? this.pixelRatio : 1)
      .round();
    this.#noteViewport();
  }

  setScissor(area: Area): void {
    setArea(this.scissor, area);
  }

  setScissorTest(isOn: boolean): void {
    this.isScissorOn = this.#binding.isScissored = isOn;
  }

  /** Takes the viewport and the scissor test of the target that has just been bound. */
  rebind(): void {
    const { target } = this.#binding;
    this.#binding.isScissored = target === null ? this.isScissorOn : target.scissorTest;
    if (target === null) this.setViewport([this.viewport]);
    else this.current.copy(target.viewport);
    this.#noteViewport();
  }

  #noteViewport(): void {
    const { width, height } = this.#binding.target ?? this.buffer;
    const { x, y, z, w } = this.current;
    this.#binding.isViewportWhole = x <= 0 && y <= 0 && x + z >= width && y + w >= height;
  }
}

function setArea(target: Vector4, area: Area): void {
  if (typeof area[0] === 'object') target.copy(area[0]);
  else target.set(...(area as [number, number, number, number]));
}
