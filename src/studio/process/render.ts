// One call of `studio.render`, from the model to the encoded bytes.
import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { device, quote, RenderpipeError } from '../../core.js';
import type { Picture } from '../../scene/index.js';
import type { AnimationPlan } from '../animation/index.js';
import { unwritable } from '../animation/output-file.js';
import { choose } from '../choices.js';
import { encodePicture, scaleDown } from '../encode-picture.js';
import { planEncoding } from '../encoding.js';
import { textureFitter } from '../fit-textures.js';
import { momentOf } from '../moments.js';
import type { Drawing, RenderRequest } from '../protocol.js';
import { Staging } from '../staging.js';
import type { Call } from './call.js';
import type { Environments } from './environments.js';
import { Step } from './meter.js';
import type { Models } from './models.js';
import type { Renderer } from './renderer.js';

export interface Resources {
  readonly renderer: Renderer;
  readonly models: Models;
  readonly environments: Environments;
  /** For temporary files. */
  readonly folder: string;
}

type DrawFrame = (frame: number) => Promise<Picture>;

/** Each frame is encoded while the next is drawn. */
async function animate(
  call: Call,
  plan: AnimationPlan,
  count: number,
  draw: DrawFrame,
  folder: string,
): Promise<Uint8Array> {
  const path = join(folder, String(call.id));
  // The caller named no file, so would not know which disk is at fault.
  const blameFolder = (cause: unknown): never =>
    unwritable(cause, ` in the temporary folder ${quote(dirname(folder))} (TMPDIR)`);
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch(blameFolder);
  try {
    const writer = await plan.open(path);
    try {
      let added: Promise<void> | undefined;
      for (let frame = 0; frame < count; frame++) {
        if (!plan.wants(frame)) continue;
        const picture = await draw(frame);
        await added;
        added = call.during(Step.codec, () => writer.add(picture));
        // It is awaited after the next frame that is wanted; until then a failure must not count as unhandled.
        added.catch(() => {});
      }
      await added;
      await call.during(Step.codec, () => writer.finish());
    } catch (error) {
      await writer.abort();
      throw error;
    }
    return await readFile(path);
  } catch (error) {
    if (error instanceof RenderpipeError && error.code === 'RP_FILE_UNWRITABLE') blameFolder(error.cause);
    throw error;
  } finally {
    await rm(path, { force: true });
  }
}

export async function render(call: Call, request: RenderRequest, resources: Resources): Promise<Drawing> {
  const { renderer, models, environments, folder } = resources;
  const { picture: options } = request;
  const encoding = planEncoding(options);
  const image =
    options.environment === undefined ? undefined : await environments.load(call, options.environment);
  return models.use(call, request.model, async (added) => {
    const { model } = added;
    const choices = choose([model], options);
    const note = 'animation' in encoding && encoding.animation.note;
    const warnings: string[] = [];
    const warn = (...more: string[]): void => {
      warnings.push(...more);
      if (request.strict && warnings.length > 0)
        throw new RenderpipeError('RP_STRICT', `${quote(model.name)}: ${warnings.join(' ')}`);
    };
    warn(...model.warnings, ...(note ? [`RP_FRAMES_LEFT_OUT: ${note}`] : []));

    const staging = await renderer.run(
      call,
      () => new Staging(renderer.scene, [added], choices, options, image),
    );
    const fitTextures = textureFitter(staging, options, (warning) => warn(warning), call.signal);
    const draw: DrawFrame = async (frame) => {
      const moment = momentOf(options, frame);
      await renderer.warmUp(call, staging, moment, options);
      const upload = await renderer.run(call, () => fitTextures(moment));
      const picture = await renderer.draw(call, staging, moment, upload);
      return call.during(Step.codec, () => scaleDown(picture, options.supersample));
    };
    let data: Uint8Array;
    if ('still' in encoding) {
      const picture = await draw(encoding.frame);
      data = await call.during(Step.codec, () => encodePicture(picture, encoding.still, options.quality));
    } else {
      const { animation, first, count } = encoding;
      data = await animate(call, animation, count, (frame) => draw(first + frame), folder);
    }
    return { data, warnings, device: device.info.name };
  });
}
