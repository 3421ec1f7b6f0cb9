// What the game thread sends for a drawing. Each *shape* is one quad, of four vec4f:
//
//             rect                  image                 glyph
//   box       left, top, right and bottom, in pixels
//   color     premultiplied sRGB
//   form      radius, border width  radius                origin x and y, size, width of the outline
//   detail    the border's colour   the source, or zeros  its place in the atlas
//
// A *batch* is a run of shapes that one draw can take: its kind, the slot of its image, and its count.

export const SHAPE_VECTORS = 4;
export const BATCH_WORDS = 3;

export const KINDS = ['rect', 'image', 'glyph'] as const;
export const Kind = { rect: 0, image: 1, glyph: 2 } as const;

/** A pass declares its textures, so there is a fixed number of them. */
export const IMAGE_SLOTS = Array.from({ length: 64 }, (_, slot) => `image${slot}` as const);
