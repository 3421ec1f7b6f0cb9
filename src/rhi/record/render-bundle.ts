// Render bundles. One is recorded as a pass is, into a list row of its own that no executor ever sees. Its commands and
// uses are then packed into one heap block, since a list's pages are large and a program may have a bundle for each draw.
import { allocate, allocateZeroed, free } from '../../memory/heap.js';
import { needsIsolation } from '../../memory/peer.js';
import { loadText, textWords, writeText } from '../../memory/text.js';
import { type Address, i32 } from '../../memory/views.js';
import { rhiContext } from '../context.js';
import { renderBundleKeys } from '../descriptor-keys.js';
import type { RenderBundleDescriptor, RenderBundleHandle } from '../descriptors.js';
import type { PassLayout } from '../driver/descriptions.js';
import { Access } from '../driver/driver.js';
import { forEachCommand, header, Op } from '../driver/stream.js';
import { textureFormats } from '../formats.js';
import type { BundleEncoder } from '../lists.js';
import type { Checker } from '../resources/checker.js';
import { Creation } from '../resources/create.js';
import {
  checkBytesPerSample,
  checkColorTargetFormat,
  checkDepthStencilFormat,
} from '../resources/format-checks.js';
import { DrawRecorder } from './draws.js';
import { freePages, List, Part, Step, Use } from './list-row.js';
import { dropUses } from './usage-scope.js';

export function createRenderBundle(
  descriptor: RenderBundleDescriptor,
  record: (draws: BundleEncoder) => void,
): RenderBundleHandle {
  if (rhiContext().forwardCount !== undefined)
    throw needsIsolation('the page cannot record a render bundle', 'Record it in a command');
  const creation = new Creation('renderBundle', descriptor, renderBundleKeys);
  const layout = describeLayout(creation.check, descriptor);
  if (typeof record !== 'function')
    creation.check.fail(
      'it got no function to record its draws. Give one after the descriptor.',
      'RP_BAD_ARGUMENT',
    );
  const row = allocateZeroed(List.words * 4);
  const draws = new DrawRecorder(row, creation.name, layout, null, -1);
  let step: Address = 0;
  let stream: Address = 0;
  try {
    try {
      record(draws);
    } finally {
      step = draws.commit();
    }
    const packed = pack(step);
    stream = packed.stream;
    return creation.finish({ ...layout, ...packed });
  } catch (error) {
    if (stream !== 0) free(stream);
    throw error;
  } finally {
    if (step !== 0) dropUses(step);
    freePages(row);
    free(row);
  }
}

function describeLayout(check: Checker, descriptor: RenderBundleDescriptor): PassLayout {
  const {
    colorFormats = [],
    depthStencilFormat,
    sampleCount = 1,
    depthReadOnly = false,
    stencilReadOnly = false,
  } = descriptor;
  const colors = check
    .slots('colorFormats', colorFormats, rhiContext().limits.maxColorAttachments)
    .map((format) =>
      format === null ? null : { format: checkColorTargetFormat(check, 'a color format', format) },
    );
  checkBytesPerSample(check, colors);
  const format =
    depthStencilFormat === undefined
      ? null
      : checkDepthStencilFormat(check, 'depthStencilFormat', depthStencilFormat);
  if (colors.length === 0 && format === null)
    check.fail('it draws to nothing. Give it colorFormats or a depthStencilFormat.');
  return {
    colors,
    depthStencil: format && { format },
    sampleCount: check.oneOf('sampleCount', sampleCount, [1, 4]),
    depthReadOnly: depthReadOnly && format !== null && textureFormats[format].depth,
    stencilReadOnly: stencilReadOnly && format !== null && textureFormats[format].stencil,
  };
}

/** The block has the commands, then the uses that need barriers, and then the texts of the debug markers. */
function pack(step: Address) {
  const resources = new Set<number>();
  const accessed: Address[] = [];
  for (let index = 0; index < i32[step + Step.useCount]; index++) {
    const use = i32[step + Step.uses] + index * Use.words;
    resources.add(i32[use + Use.resource]);
    if (i32[use + Use.access] !== Access.none) accessed.push(use);
  }
  const forEachRecorded = (visit: Parameters<typeof forEachCommand>[1]) => {
    if (i32[step + Step.partCount] > 0) forEachCommand(i32[i32[step + Step.parts] + Part.stream], visit);
  };
  let streamWords = 1;
  let allTextWords = 0;
  forEachRecorded((at, op, words) => {
    streamWords += words;
    if (op === Op.insertDebugMarker) allTextWords += textWords(loadText(i32[at + 1]).length);
  });

  const stream = allocate((streamWords + accessed.length * Use.words + allTextWords) * 4);
  const uses = stream + streamWords;
  let next = stream;
  let nextText = uses + accessed.length * Use.words;
  forEachRecorded((at, op, words) => {
    for (let word = 0; word < words; word++) i32[next++] = i32[at + word];
    if (op !== Op.insertDebugMarker) return;
    i32[next - 1] = nextText;
    nextText = writeText(nextText, loadText(i32[at + 1]));
  });
  i32[next] = header(Op.end, 1);
  for (const [index, use] of accessed.entries())
    i32.copyWithin(uses + index * Use.words, use, use + Use.words);
  return {
    stream,
    draws: i32[step + Step.weight],
    uses,
    useCount: accessed.length,
    resources: [...resources],
  };
}
