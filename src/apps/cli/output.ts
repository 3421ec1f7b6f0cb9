// What the name given to --output means in a single run: one picture, numbered pictures, or an animation.
import { createReadStream } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { quote } from '../../index.js';
import type { Picture } from '../../scene/index.js';
import type { AnimationPlan, AnimationWriter } from '../../studio/animation/index.js';
import { encodePicture } from '../../studio/encode-picture.js';
import { checkWritable, type Draft, openDraft, publishDraft, realPath, writeWhole } from './files.js';
import type { RenderFlags } from './flags.js';
import { badOutput, checkEncoding, isAnimated, needsFrameNumber, STANDARD_STREAM } from './formats.js';
import { type Sequence, sequenceOf } from './sequence.js';
import { beforeSignalEnds } from './signals.js';
import { checkStandardOutput, writeStandardOutput } from './standard-streams.js';

export interface Output {
  /** Present when each frame has a file of its own. */
  readonly sequence?: Sequence;
  /** A notice for the user, when frames that they may expect are left out. */
  readonly note?: string;
  readonly warning?: string;
  /** Call it before the first frame. */
  start?(): Promise<void>;
  /** Whether the frame's pixels are needed. */
  wants(frame: number): boolean;
  /** Call it in the order of the frames. Their pictures may arrive in any. */
  take(frame: number, picture: Promise<Picture>): Promise<void>;
  /** Call it once the run has succeeded. A single file is written only then, so that a failed run leaves the old one. */
  finish?(): Promise<void>;
  /** Call it whatever has happened. */
  close?(): Promise<void>;
}

type Encode = (picture: Picture) => Promise<Uint8Array>;

const FLAG = '--output';

/** Checks that the output can be made and written, and writes nothing yet. */
export function openOutput(path: string, flags: RenderFlags): Output {
  const sequence = sequenceOf(path, flags.frames);
  if (path === STANDARD_STREAM) {
    if (flags.json)
      throw badOutput(path, 'and --json both need standard output. Write the picture to a file');
    checkStandardOutput();
  } else checkWritable(FLAG, sequence?.pathOf(0) ?? path);

  const encoding = checkEncoding(path, flags, sequence !== undefined || !isAnimated(flags));
  if ('animation' in encoding) return animation(path, encoding.animation);
  const encode: Encode = (picture) => encodePicture(picture, encoding.still, flags.quality);
  if (sequence) return numbered(sequence, encode);
  if ((flags.turntable ?? 1) > 1) throw needsFrameNumber(path);
  return lastFrame(path, encode, flags.frames);
}

function lastFrame(path: string, encode: Encode, frames: number): Output {
  let data: Promise<Uint8Array>;
  return {
    note:
      frames > 1 && path.includes('%')
        ? `${FLAG} ${quote(path)} has no frame number, so only the last frame is written. For all, put %04d in the file's name.`
        : undefined,
    wants: (frame) => frame === frames - 1,
    async take(_, picture) {
      // It is encoded while the runtime closes. Until `finish`, a failure must not count as unhandled.
      data = picture.then(encode);
      data.catch(() => {});
      await picture;
    },
    async finish() {
      if (path === STANDARD_STREAM) await writeStandardOutput([await data]);
      else writeWhole(FLAG, path, await data);
    },
  };
}

function numbered(sequence: Sequence, encode: Encode): Output {
  return {
    sequence,
    wants: () => true,
    take: async (frame, picture) => writeWhole(FLAG, sequence.pathOf(frame), await encode(await picture)),
  };
}

/** Even one for standard output goes through a file, since WebP and MP4 start with what is known only at the end. */
function animation(path: string, plan: AnimationPlan): Output {
  let draft: Draft;
  let writer: AnimationWriter;
  let isWriting = false;
  let handedOver: Promise<unknown> = Promise.resolve();
  async function close(): Promise<void> {
    if (isWriting) await writer.abort();
    draft?.discard();
  }
  return {
    warning: plan.note && `RP_FRAMES_LEFT_OUT: ${plan.note}`,
    async start() {
      draft = openDraft(path === STANDARD_STREAM ? tmpdir() : dirname(realPath(path)));
      writer = await plan.open(draft.path);
      isWriting = true;
      beforeSignalEnds(close);
    },
    wants: plan.wants,
    async take(_, picture) {
      const handed = Promise.all([picture, handedOver]).then(([arrived]) => ({ added: writer.add(arrived) }));
      handedOver = handed;
      await (await handed).added;
    },
    async finish() {
      await writer.finish();
      isWriting = false;
      if (path === STANDARD_STREAM) await writeStandardOutput(createReadStream(draft.path));
      else publishDraft(FLAG, path, draft);
    },
    close,
  };
}
