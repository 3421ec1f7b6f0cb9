// How the description of a render pass goes from the thread that begins the pass to those that record or translate it.
// It is spelt out, since a nested `t.struct` took more time than all the rest of a small pass (benchmark: crowd-threads).
import { loadText, textWords, writeText } from '../memory/text.js';
import { type Address, i32, layout } from '../memory/views.js';
import { cursor } from '../schema/type.js';
import { choices } from './descriptors.js';
import type {
  ColorDescription,
  DepthStencilDescription,
  Operations,
  PassDescription,
  TargetDescription,
} from './driver/descriptions.js';
import { type TextureFormat, textureFormats } from './formats.js';
import { HeapCodec } from './heap-codec.js';

const FORMATS = Object.keys(textureFormats) as TextureFormat[];

/** The colour attachments follow, then the depth and stencil attachment, the occlusion queries, and the label. */
const Header = layout(
  'optional',
  'width',
  'height',
  'sampleCount',
  'colorCount',
  'depthReadOnly',
  'stencilReadOnly',
  'occlusionQuerySet',
  'queryCount',
);
/** `texture` is 0 when there is none, and the rest of its attachment is then unwritten. */
const Target = layout('texture', 'mipLevel', 'layer');
const Ops = layout('loadOp', 'storeOp');

/** Doubles, because a 32-bit float cannot clear a uint32 attachment to every value. Depth has its stencil second. */
const clear = new Float64Array(4);
const clearWords = new Int32Array(clear.buffer);

// An attachment starts with its `Target`. The resolve target is only for colour, and the second `Ops` for the stencil.
const RESOLVE = Target.words;
const FORMAT = RESOLVE + Target.words;
const OPS = FORMAT + 1;
const STENCIL_OPS = OPS + Ops.words;
const CLEAR = STENCIL_OPS + Ops.words;
const ATTACHMENT_WORDS = CLEAR + clearWords.length;

function writeTarget(at: Address, target: TargetDescription | null): void {
  i32[at + Target.texture] = target?.texture ?? 0;
  i32[at + Target.mipLevel] = target?.mipLevel ?? 0;
  i32[at + Target.layer] = target?.layer ?? 0;
}

function writeOps(at: Address, { loadOp, storeOp }: Operations<unknown>): void {
  i32[at + Ops.loadOp] = choices.loadOp.indexOf(loadOp);
  i32[at + Ops.storeOp] = choices.storeOp.indexOf(storeOp);
}

function writeClear(at: Address): void {
  for (let word = 0; word < clearWords.length; word++) i32[at + CLEAR + word] = clearWords[word];
}

function writeColor(at: Address, color: ColorDescription | null): void {
  writeTarget(at, color);
  if (color === null) return;
  writeTarget(at + RESOLVE, color.resolve);
  i32[at + FORMAT] = FORMATS.indexOf(color.format);
  writeOps(at + OPS, color);
  for (let channel = 0; channel < 4; channel++) clear[channel] = color.clearValue[channel];
  writeClear(at);
}

function writeDepthStencil(at: Address, attachment: DepthStencilDescription | null): void {
  writeTarget(at, attachment);
  if (attachment === null) return;
  const { format, depth, stencil } = attachment;
  i32[at + FORMAT] = FORMATS.indexOf(format);
  if (depth) writeOps(at + OPS, depth);
  if (stencil) writeOps(at + STENCIL_OPS, stencil);
  clear[0] = depth?.clearValue ?? 0;
  clear[1] = stencil?.clearValue ?? 0;
  writeClear(at);
}

function write(start: Address, pass: PassDescription): Address {
  i32[start + Header.optional] = Number(pass.optional);
  i32[start + Header.width] = pass.width;
  i32[start + Header.height] = pass.height;
  i32[start + Header.sampleCount] = pass.sampleCount;
  i32[start + Header.colorCount] = pass.colors.length;
  i32[start + Header.depthReadOnly] = Number(pass.depthReadOnly);
  i32[start + Header.stencilReadOnly] = Number(pass.stencilReadOnly);
  i32[start + Header.occlusionQuerySet] = pass.occlusionQuerySet;
  i32[start + Header.queryCount] = pass.occlusionQueries.length;
  let at = start + Header.words;
  for (const color of pass.colors) {
    writeColor(at, color);
    at += ATTACHMENT_WORDS;
  }
  writeDepthStencil(at, pass.depthStencil);
  at += ATTACHMENT_WORDS;
  for (const query of pass.occlusionQueries) i32[at++] = query;
  return writeText(at, pass.label);
}

function readTarget(at: Address): TargetDescription | null {
  const texture = i32[at + Target.texture];
  return texture === 0
    ? null
    : { texture, mipLevel: i32[at + Target.mipLevel], layer: i32[at + Target.layer] };
}

function readOps<Value>(at: Address, clearValue: Value): Operations<Value> {
  return {
    loadOp: choices.loadOp[i32[at + Ops.loadOp]],
    storeOp: choices.storeOp[i32[at + Ops.storeOp]],
    clearValue,
  };
}

function readClear(at: Address): void {
  for (let word = 0; word < clearWords.length; word++) clearWords[word] = i32[at + CLEAR + word];
}

function readColor(at: Address): ColorDescription | null {
  const target = readTarget(at);
  if (target === null) return null;
  readClear(at);
  const { texture, mipLevel, layer } = target;
  const { loadOp, storeOp, clearValue } = readOps(at + OPS, [clear[0], clear[1], clear[2], clear[3]]);
  return {
    texture,
    mipLevel,
    layer,
    format: FORMATS[i32[at + FORMAT]],
    loadOp,
    storeOp,
    clearValue,
    resolve: readTarget(at + RESOLVE),
  };
}

function readDepthStencil(at: Address): DepthStencilDescription | null {
  const target = readTarget(at);
  if (target === null) return null;
  readClear(at);
  const { texture, mipLevel, layer } = target;
  const format = FORMATS[i32[at + FORMAT]];
  const depth = textureFormats[format].depth ? readOps(at + OPS, clear[0]) : null;
  const stencil = textureFormats[format].stencil ? readOps(at + STENCIL_OPS, clear[1] | 0) : null;
  return { texture, mipLevel, layer, format, depth, stencil };
}

function read(): PassDescription {
  const start = cursor.at;
  const colors: PassDescription['colors'] = [];
  const occlusionQueries: number[] = [];
  let at = start + Header.words;
  for (; colors.length < i32[start + Header.colorCount]; at += ATTACHMENT_WORDS) colors.push(readColor(at));
  const depthStencil = readDepthStencil(at);
  at += ATTACHMENT_WORDS;
  while (occlusionQueries.length < i32[start + Header.queryCount]) occlusionQueries.push(i32[at++]);
  const label = loadText(at);
  cursor.at = at + textWords(label.length);
  return {
    label,
    optional: i32[start + Header.optional] !== 0,
    width: i32[start + Header.width],
    height: i32[start + Header.height],
    sampleCount: i32[start + Header.sampleCount],
    colors,
    depthStencil,
    depthReadOnly: i32[start + Header.depthReadOnly] !== 0,
    stencilReadOnly: i32[start + Header.stencilReadOnly] !== 0,
    occlusionQuerySet: i32[start + Header.occlusionQuerySet],
    occlusionQueries,
  };
}

export const passCodec = new HeapCodec<PassDescription>({
  signature: 'pass',
  words: -1,
  measure: ({ label, colors, occlusionQueries }) =>
    Header.words + (colors.length + 1) * ATTACHMENT_WORDS + occlusionQueries.length + textWords(label.length),
  write,
  reader: () => read,
});

/** A query must begin and end in one command buffer, so a pass that may have one stays whole. */
export function canBeSplit(storedPass: Address): boolean {
  return i32[storedPass + Header.occlusionQuerySet] === 0;
}
