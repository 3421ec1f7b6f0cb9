// How the description of a render pass goes from the thread that begins the pass to those that record or translate it.
// It is spelt out, since a nested `t.struct` took more time than all the rest of a small pass (benchmark: crowd-threads).
import { loadText, textWords, writeText } from '../memory/text.js';
import { type Address, i32, layout } from '../memory/views.js';
import { cursor } from '../schema/type.js';
import { choices } from './descriptors.js';
import type { AttachmentDescription, PassDescription } from './driver/descriptions.js';
import { type TextureFormat, textureFormats } from './formats.js';
import { HeapCodec } from './heap-codec.js';

const FORMATS = Object.keys(textureFormats) as TextureFormat[];

/** The colour attachments follow, then the depth attachment, and then the label. */
const Header = layout('width', 'height', 'sampleCount', 'colorCount', 'hasDepth', 'optional');
/** The clear value follows. `extra` is a colour's resolve target, or whether the depth is read-only. */
const Attachment = layout('texture', 'format', 'mipLevel', 'arrayLayer', 'loadOp', 'storeOp', 'extra');

/** Doubles, because a 32-bit float cannot clear a uint32 attachment to every value. Depth has its stencil second. */
const clear = new Float64Array(4);
const clearWords = new Int32Array(clear.buffer);
const ATTACHMENT_WORDS = Attachment.words + clearWords.length;

/** With `clear` as its clear value. */
function writeAttachment(at: Address, attachment: AttachmentDescription, extra: number): Address {
  i32[at + Attachment.texture] = attachment.texture;
  i32[at + Attachment.format] = FORMATS.indexOf(attachment.format);
  i32[at + Attachment.mipLevel] = attachment.mipLevel;
  i32[at + Attachment.arrayLayer] = attachment.arrayLayer;
  i32[at + Attachment.loadOp] = choices.loadOp.indexOf(attachment.loadOp);
  i32[at + Attachment.storeOp] = choices.storeOp.indexOf(attachment.storeOp);
  i32[at + Attachment.extra] = extra;
  for (let word = 0; word < clearWords.length; word++) i32[at + Attachment.words + word] = clearWords[word];
  return at + ATTACHMENT_WORDS;
}

/** Leaves its clear value in `clear`. */
function readAttachment(at: Address): AttachmentDescription {
  for (let word = 0; word < clearWords.length; word++) clearWords[word] = i32[at + Attachment.words + word];
  return {
    texture: i32[at + Attachment.texture],
    format: FORMATS[i32[at + Attachment.format]],
    mipLevel: i32[at + Attachment.mipLevel],
    arrayLayer: i32[at + Attachment.arrayLayer],
    loadOp: choices.loadOp[i32[at + Attachment.loadOp]],
    storeOp: choices.storeOp[i32[at + Attachment.storeOp]],
  };
}

function write(
  start: Address,
  { label, optional, width, height, sampleCount, colors, depth }: PassDescription,
): Address {
  i32[start + Header.width] = width;
  i32[start + Header.height] = height;
  i32[start + Header.sampleCount] = sampleCount;
  i32[start + Header.colorCount] = colors.length;
  i32[start + Header.hasDepth] = depth ? 1 : 0;
  i32[start + Header.optional] = optional ? 1 : 0;
  let at = start + Header.words;
  for (const color of colors) {
    for (let channel = 0; channel < 4; channel++) clear[channel] = color.clearValue[channel];
    at = writeAttachment(at, color, color.resolveTarget);
  }
  if (depth) {
    clear[0] = depth.clearValue;
    clear[1] = depth.stencilClearValue;
    at = writeAttachment(at, depth, depth.readOnly ? 1 : 0);
  }
  return writeText(at, label);
}

function read(): PassDescription {
  const start = cursor.at;
  const colors: PassDescription['colors'] = [];
  let depth: PassDescription['depth'];
  let at = start + Header.words;
  for (; colors.length < i32[start + Header.colorCount]; at += ATTACHMENT_WORDS) {
    const color = readAttachment(at) as PassDescription['colors'][number];
    color.clearValue = [clear[0], clear[1], clear[2], clear[3]];
    color.resolveTarget = i32[at + Attachment.extra];
    colors.push(color);
  }
  if (i32[start + Header.hasDepth] !== 0) {
    depth = readAttachment(at) as NonNullable<typeof depth>;
    depth.clearValue = clear[0];
    depth.stencilClearValue = clear[1] | 0;
    depth.readOnly = i32[at + Attachment.extra] !== 0;
    at += ATTACHMENT_WORDS;
  }
  const label = loadText(at);
  cursor.at = at + textWords(label.length);
  return {
    label,
    optional: i32[start + Header.optional] !== 0,
    width: i32[start + Header.width],
    height: i32[start + Header.height],
    sampleCount: i32[start + Header.sampleCount],
    colors,
    depth,
  };
}

export const passCodec = new HeapCodec<PassDescription>({
  signature: 'pass',
  words: -1,
  measure: ({ label, colors, depth }) =>
    Header.words + (colors.length + (depth ? 1 : 0)) * ATTACHMENT_WORDS + textWords(label.length),
  write,
  reader: () => read,
});
