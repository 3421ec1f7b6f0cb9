// An overlay on the game thread: one pass, whose parameters are the latest drawing.
import { KnownKeys, RenderpipeError } from '../core.js';
import type { Pass, Viewing } from '../scene/index.js';
import type { Overlay, OverlayOptions, Pen, TextOptions, TextSize } from './api.js';
import { GlyphAtlas } from './atlas.js';
import { refuse, textKeys } from './checks.js';
import { checkFont, type LoadedFont, loadDefaultFont } from './font.js';
import { layOut } from './layout.js';
import { overlayPass } from './pass.js';
import { ShapePen } from './pen.js';
import { IMAGE_SLOTS } from './shapes.js';
import { Vectors } from './vectors.js';

const overlayKeys = new KnownKeys<OverlayOptions>({ font: true });

type OverlayPass = Pass<typeof overlayPass.parameters>;

class PassOverlay implements Overlay {
  private readonly pass: OverlayPass;
  private readonly font: LoadedFont;
  private readonly atlas = new GlyphAtlas();
  private readonly shapes = new Vectors();
  private imageCount = 0;
  private isDrawing = false;

  constructor(pass: OverlayPass, font: LoadedFont) {
    this.pass = pass;
    this.font = font;
  }

  get visible(): boolean {
    return this.pass.enabled;
  }

  set visible(isVisible: boolean) {
    if (typeof isVisible !== 'boolean') refuse('visible', isVisible, 'true or false');
    this.pass.enabled = isVisible;
  }

  draw(paint: (pen: Pen) => void): void {
    if (typeof paint !== 'function') refuse('a drawing', paint, 'a function that takes a pen');
    if (this.isDrawing)
      throw new RenderpipeError(
        'RP_BAD_SCOPE',
        'this overlay is being drawn already. Use the pen of that call.',
      );
    const pen = new ShapePen(this.shapes, this.atlas, this.font);
    this.shapes.count = 0;
    this.atlas.beginDrawing();
    this.isDrawing = true;
    try {
      paint(pen);
    } finally {
      this.isDrawing = pen.isOpen = false;
    }
    this.send(pen);
  }

  measure(text: string, options: TextOptions = {}): TextSize {
    textKeys.check(options, 'measure()');
    return layOut(text, options, this.font).box;
  }

  remove(): void {
    this.pass.remove();
  }

  /** One command, so the render thread never has shapes without their glyphs. */
  private send({ batches, images }: ShapePen): void {
    const { atlas } = this;
    const slots = IMAGE_SLOTS.slice(0, Math.max(images.length, this.imageCount));
    this.pass.set({
      ...Object.fromEntries(slots.map((name, slot) => [name, images[slot] ?? null])),
      shapes: this.shapes.values,
      batches: Uint32Array.from(batches),
      atlas: atlas.isChanged ? atlas.vectors.values : undefined,
    });
    atlas.isChanged = false;
    this.imageCount = images.length;
  }
}

/**
 * Adds an empty overlay to a scene or a view, over those that it has. It is removed with that. The worker file must
 * import 'renderpipe/overlay' too.
 *
 * @example
 * const overlay = await createOverlay(scene);
 * overlay.draw((pen) => {
 *   pen.rect({ x: 16, y: 16, width: 160, height: 48, radius: 12, color: [0, 0, 0, 0.6] });
 *   pen.text('Score 120', { x: 96, y: 40, size: 24, align: 'center', verticalAlign: 'middle' });
 * });
 */
export async function createOverlay(target: Viewing, options: OverlayOptions = {}): Promise<Overlay> {
  if (typeof target?.addPass !== 'function') refuse("an overlay's target", target, 'a scene or a view');
  overlayKeys.check(options, 'createOverlay()');
  const given = options.font === undefined ? undefined : checkFont(options.font);
  // Before the wait, so that overlays lie in the order of the calls.
  const pass = target.addPass(overlayPass);
  try {
    return new PassOverlay(pass, given ?? checkFont(await loadDefaultFont()));
  } catch (error) {
    pass.remove();
    throw error;
  }
}
