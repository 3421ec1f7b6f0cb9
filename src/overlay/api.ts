// The public face of the overlay. Everything here belongs to the game thread.
import type { Texture } from '../scene/index.js';

/** sRGB from 0 to 1, as in CSS, with an alpha that is 1 by default. It is not tone mapped. */
export type Color = readonly [number, number, number] | readonly [number, number, number, number];

/** A typeface, from `loadFont`. It belongs to no scene or runtime. */
export interface Font {
  /** The full name that its file gives, or an empty string. */
  readonly name: string;
  /** Whether it has a glyph for every character of `text`. The others are drawn as its missing-glyph box. */
  has(text: string): boolean;
}

/** The options of `createOverlay`. */
export interface OverlayOptions {
  /** For text that names none. Default: Inter Medium, with the letters of Western Europe. */
  readonly font?: Font;
}

/** Where something is drawn, in pixels from the top left of the picture. */
export interface Placement {
  /** To the right. Default: 0. */
  readonly x?: number;
  /** Downwards. Default: 0. */
  readonly y?: number;
  /** From 0 to 1. It multiplies the alpha of every colour. Default: 1. */
  readonly opacity?: number;
}

/** A line along an edge. */
export interface Stroke {
  /** In pixels. */
  readonly width: number;
  /** Default: black. */
  readonly color?: Color;
}

/** The options of `pen.rect`. */
export interface RectOptions extends Placement {
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
  /** Default: white. */
  readonly color?: Color;
  /** Rounds the corners, by at most half the shorter side. Default: 0. */
  readonly radius?: number;
  /** It lies inside the rectangle, in place of `color`. Default: none. */
  readonly border?: Stroke;
}

/** The options of `pen.image`. */
export interface ImageOptions extends Placement {
  /** In pixels. Default: the source's, in proportion to a `height` that is given. */
  readonly width?: number;
  /** In pixels. Default: the source's, in proportion to a `width` that is given. */
  readonly height?: number;
  /** The texels to show: x and y from the top left, width and height. Default: all. */
  readonly source?: readonly [number, number, number, number];
  /** Multiplies the image. Default: white. */
  readonly tint?: Color;
  /** Rounds the corners, by at most half the shorter side. Default: 0. */
  readonly radius?: number;
}

/** What decides the size of a text. */
export interface TextLayout {
  /** Default: the overlay's. */
  readonly font?: Font;
  /** The font's em in pixels, like `font-size` in CSS. Default: 16. */
  readonly size?: number;
  /** From one baseline to the next, as a multiple of `size`. Default: the font's own. */
  readonly lineHeight?: number;
  /** Breaks lines at spaces to fit so many pixels. A longer word stays whole. Default: no limit. */
  readonly maxWidth?: number;
}

/** The options of `pen.text`. */
export interface TextOptions extends TextLayout, Placement {
  /** Default: white. */
  readonly color?: Color;
  /** The part of each line that lies at `x`. Default: `left`. */
  readonly align?: 'left' | 'center' | 'right';
  /** The part of the whole text that lies at `y`. `baseline` is that of the first line. Default: `top`. */
  readonly verticalAlign?: 'top' | 'middle' | 'bottom' | 'baseline';
  /** It lies around and behind the letters. Default: none. */
  readonly outline?: Stroke;
  /** A copy behind the text and its outline, moved by `offset` pixels. It is black by default. Default: none. */
  readonly shadow?: { readonly offset: readonly [number, number]; readonly color?: Color };
}

/** The box that a text is aligned by, in pixels. Outlines and shadows do not count. */
export interface TextSize {
  /** That of the longest line. */
  readonly width: number;
  /** That of all lines. */
  readonly height: number;
  /** From the top to the first line's baseline. */
  readonly baseline: number;
  /** How many lines there are. */
  readonly lines: number;
}

/** What `overlay.draw` lends to its function. Each call draws over the earlier ones. */
export interface Pen {
  /** Draws a rectangle. With a `radius` it is a rounded panel, or a disc. */
  rect(options: RectOptions): void;
  /** Draws a texture of the scene, which may be a view's. */
  image(texture: Texture, options?: ImageOptions): void;
  /** Draws text, in which a newline starts a line and nothing is markup. Returns its size. */
  text(text: string, options?: TextOptions): TextSize;
}

/** Text, rectangles and images over the picture of a scene or a view, which `createOverlay` returns. */
export interface Overlay {
  /** A hidden overlay keeps its drawing, and costs nothing. At first true. */
  visible: boolean;
  /**
   * Replaces the drawing by what `paint` draws, for every `render` from now on. If `paint` throws, the old one stays.
   *
   * @example
   * overlay.draw((pen) => pen.text(`Score ${score}`, { x: 16, y: 16, size: 32 }));
   */
  draw(paint: (pen: Pen) => void): void;
  /** The size that `pen.text` would give. It takes the same options. */
  measure(text: string, options?: TextOptions): TextSize;
  /** Takes it out of its view. Calling it twice is harmless. */
  remove(): void;
}
