// Checks what a texture format can do on this device.
import { rhiContext } from '../context.js';
import type { Choice } from '../descriptors.js';
import { type Capability, isDepthOrStencil, type TextureFormat, textureFormats } from '../formats.js';
import type { Checker } from './checker.js';
import type { Resource } from './resource.js';

function isCapable(capability: Capability): boolean {
  return typeof capability === 'boolean' ? capability : rhiContext().features.has(capability);
}

/** `doing` completes "it cannot be". */
export function requireCapability(
  check: Checker,
  format: TextureFormat,
  capability: Capability,
  doing: string,
): void {
  if (isCapable(capability)) return;
  if (capability === false) check.fail(`${format} cannot be ${doing}. Use a format such as rgba8unorm.`);
  check.fail(
    `${format} cannot be ${doing} without the feature "${capability}", which this device lacks. Check device.features first.`,
    'RP_UNSUPPORTED',
  );
}

export function checkFormat(check: Checker, field: string, value: unknown): TextureFormat {
  const format = check.keyOf(field, value, textureFormats);
  requireCapability(check, format, textureFormats[format].available, 'used');
  return format;
}

export function checkColorTargetFormat(check: Checker, field: string, value: unknown): TextureFormat {
  const format = checkFormat(check, field, value);
  if (isDepthOrStencil(format))
    check.fail(`${format} is not a color format. Give it as the depth and stencil format.`);
  requireCapability(check, format, textureFormats[format].renderable, 'drawn to');
  return format;
}

export function checkDepthStencilFormat(check: Checker, field: string, value: unknown): TextureFormat {
  const format = checkFormat(check, field, value);
  if (!isDepthOrStencil(format)) check.fail(`${format} is not a depth format. Use one such as depth32float.`);
  return format;
}

/** Whether it can be scaled, by filtering it and drawing the result. */
export function isScalable(format: TextureFormat): boolean {
  return textureFormats[format].sampleType === 'float' && isCapable(textureFormats[format].renderable);
}

/** WebGPU's "calculating color attachment bytes per sample". */
export function checkBytesPerSample(
  check: Checker,
  colors: readonly ({ format: TextureFormat } | null)[],
): void {
  const limit = rhiContext().limits.maxColorAttachmentBytesPerSample;
  let total = 0;
  for (const color of colors) {
    if (color === null) continue;
    const { targetBytes, targetAlignment } = textureFormats[color.format];
    total = Math.ceil(total / targetAlignment) * targetAlignment + targetBytes;
  }
  if (total > limit) {
    check.fail(
      `its color attachments take ${total} bytes for each sample, and the device allows ${limit}. Use fewer, or smaller formats.`,
      'RP_UNSUPPORTED',
    );
  }
}

export function checkViewFormat(check: Checker, texture: Resource<'texture'>, given: unknown): TextureFormat {
  const { format, viewFormat } = texture.description;
  if (given === undefined || given === format) return format;
  if (given === viewFormat && viewFormat !== null) return viewFormat;
  return check.fail(
    `${texture} is ${format}, and cannot be viewed as ${check.keyOf('format', given, textureFormats)}. Only its viewFormats can differ, and only in sRGB.`,
    'RP_INCOMPATIBLE',
  );
}

/** Returns the aspect by its narrowest name, so 'all' is left only for colour, and for both depth and stencil. */
export function checkAspect(check: Checker, texture: Resource<'texture'>, given: unknown): Choice<'aspect'> {
  const aspect = check.choice('aspect', given ?? 'all', 'aspect');
  const { format } = texture.description;
  const { depth, stencil } = textureFormats[format];
  if (aspect === 'all') return depth === stencil ? 'all' : depth ? 'depth-only' : 'stencil-only';
  if (aspect === 'depth-only' ? depth : stencil) return aspect;
  return check.fail(`${format} has no aspect "${aspect}". Leave the aspect out.`, 'RP_INCOMPATIBLE');
}
