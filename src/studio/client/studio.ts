// The studio on the caller's thread. It checks each call, and leaves the work to its processes.
import { KnownKeys, quote, RenderpipeError } from '../../core.js';
import { modelLimitKeys, resolveModelLimits } from '../../gltf/model-limits.js';
import type { ModelInfo } from '../../scene/index.js';
import type {
  CallOptions,
  ModelSource,
  Rendered,
  RenderOptions,
  Studio,
  StudioLimits,
  StudioOptions,
} from '../api.js';
import { MEDIA_TYPES, planEncoding } from '../encoding.js';
import { badOption, drawnSize, MAX_SIDE, pictureKeys, resolvePicture } from '../options.js';
import type { Drawing, ModelRequest, Request, Setup } from '../protocol.js';
import { onAbort } from './abort.js';
import { Call } from './call.js';
import { Dispatcher } from './dispatcher.js';
import { absolute, openSource } from './sources.js';

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_PROCESSES = 256;
/** Node gives a message's length in 31 bits. A larger model can be given by its path. */
const MAX_MESSAGE_BYTES = 2000 * 2 ** 20;

const studioKeys = new KnownKeys<StudioOptions>({
  limits: true,
  timeout: true,
  device: true,
  processes: true,
  backend: ['vulkan', 'webgpu', 'null'],
  settings: true,
});
const limitKeys = new KnownKeys<StudioLimits>({ ...modelLimitKeys.rules, pixels: true });
const callKeys = new KnownKeys<CallOptions>({
  name: true,
  root: true,
  entry: true,
  signal: true,
  timeout: true,
});
const renderKeys = new KnownKeys<RenderOptions>({ ...pictureKeys.rules, ...callKeys.rules, strict: 'flag' });

function checkTimeout(timeout: number): number {
  if (typeof timeout === 'number' && timeout > 0) return timeout;
  throw badOption('`timeout` must be a number of milliseconds above 0, or Infinity.');
}

function checkText(option: string, value: string | undefined): string | undefined {
  if (value === undefined || (typeof value === 'string' && value !== '')) return value;
  throw badOption(`\`${option}\` must be a string that is not empty.`);
}

const counted = (number: number): string => number.toLocaleString('en');

class ProcessStudio implements Studio {
  readonly #dispatcher: Dispatcher;
  readonly #limits: { readonly pixels: number; readonly fileBytes: number };
  readonly #timeoutMs: number;
  readonly #inFlight = new Set<Promise<unknown>>();
  #closed: Promise<void> | undefined;

  constructor(dispatcher: Dispatcher, limits: { pixels: number; fileBytes: number }, timeoutMs: number) {
    this.#dispatcher = dispatcher;
    this.#limits = limits;
    this.#timeoutMs = timeoutMs;
  }

  async render(source: ModelSource, options: RenderOptions = {}): Promise<Rendered> {
    renderKeys.check(options, 'render()');
    const checked = resolvePicture(options);
    const picture = { ...checked, environment: checked.environment && absolute(checked.environment) };
    planEncoding(picture);
    const { width, height } = drawnSize(picture);
    if (width * height > this.#limits.pixels) {
      throw badOption(
        `the picture is drawn with ${counted(width * height)} pixels, and the limit is ${counted(this.#limits.pixels)}. Lower \`size\`.`,
      );
    }
    const strict = options.strict === true;
    const { data, ...rest } = (await this.#call(source, options, (model) => ({
      model,
      picture,
      strict,
    }))) as Drawing;
    const { format, size } = picture;
    // A copy, since `data.buffer` would otherwise be the whole message that it came in.
    return {
      data: Buffer.from(new Uint8Array(data).buffer),
      format,
      type: MEDIA_TYPES[format],
      ...size,
      ...rest,
    };
  }

  async info(source: ModelSource, options: CallOptions = {}): Promise<ModelInfo> {
    callKeys.check(options, 'info()');
    return (await this.#call(source, options, (model) => ({ model }))) as ModelInfo;
  }

  close(): Promise<void> {
    this.#closed ??= Promise.allSettled(this.#inFlight).then(() => this.#dispatcher.close());
    return this.#closed;
  }

  async #call(
    given: ModelSource,
    options: CallOptions,
    requestFor: (model: ModelRequest) => Request,
  ): Promise<unknown> {
    if (this.#closed) throw new RenderpipeError('RP_CLOSED', 'this studio was closed. Create another.');
    const { signal } = options;
    if (signal !== undefined && typeof signal?.addEventListener !== 'function')
      throw badOption('`signal` must be an AbortSignal.');
    signal?.throwIfAborted();
    const timeoutMs = checkTimeout(options.timeout ?? this.#timeoutMs);
    const root = checkText('root', options.root) && absolute(options.root as string);
    const entry = checkText('entry', options.entry);
    const source = openSource(given, checkText('name', options.name), (...size) => this.#checkSize(...size));
    const { name } = source;
    const call = new Call(
      source,
      (contents) => requestFor({ source: contents, name, root, entry }),
      timeoutMs,
    );
    const stopListening = signal && onAbort(signal, () => this.#dispatcher.abort(call, signal.reason));
    this.#inFlight.add(call.result);
    try {
      this.#dispatcher.submit(call);
      return await call.result;
    } finally {
      this.#inFlight.delete(call.result);
      stopListening?.();
    }
  }

  #checkSize(name: string, bytes: number): void {
    const limit = Math.min(this.#limits.fileBytes, MAX_MESSAGE_BYTES);
    if (bytes <= limit) return;
    throw new RenderpipeError(
      'RP_MODEL_TOO_LARGE',
      `${quote(name)}: its size in bytes is ${counted(bytes)}, and the limit \`fileBytes\` is ${counted(limit)}. Simplify or split the model.`,
    );
  }
}

export async function openStudio(options: StudioOptions): Promise<Studio> {
  studioKeys.check(options, 'createStudio()');
  const { backend = 'vulkan', device, processes = 1, settings = {} } = options;
  limitKeys.check(options.limits ?? {}, 'the limits of createStudio()');
  const { pixels = MAX_SIDE ** 2, ...modelLimits } = options.limits ?? {};
  const limits = resolveModelLimits(modelLimits, 'createStudio()');
  if (!(typeof pixels === 'number' && pixels >= 1))
    throw badOption('the limit `pixels` must be a number of 1 or more.');
  if (!(Number.isInteger(processes) && processes >= 1 && processes <= MAX_PROCESSES))
    throw badOption(`\`processes\` must be a whole number from 1 to ${MAX_PROCESSES}.`);
  // The process checks the rest. These could not be sent to it.
  for (const [name, value] of Object.entries(settings)) {
    if (Object(value) === value || typeof value === 'symbol')
      throw badOption(`the setting ${quote(name)} must be a number, a string or a boolean.`);
  }
  const timeoutMs = checkTimeout(options.timeout ?? DEFAULT_TIMEOUT_MS);
  const wantsAll = String(device).toLowerCase() === 'all';

  const setupOn = (chosen: string | number | undefined, findsOthers = false): Setup => {
    const choice = chosen === undefined ? {} : { 'rhi.device': String(chosen) };
    return { backend, limits, settings: { ...settings, ...choice }, findsOthers };
  };
  const dispatcher = new Dispatcher();
  const addAll = (count: number, setup: Setup): Promise<unknown> =>
    Promise.all(Array.from({ length: count }, () => dispatcher.add(setup)));
  try {
    const best = wantsAll ? '' : device;
    const [others] = await Promise.all([
      dispatcher.add(setupOn(best, wantsAll && backend === 'vulkan')),
      addAll(processes - 1, setupOn(best)),
    ]);
    await Promise.all(others.map((index) => addAll(processes, setupOn(index))));
  } catch (error) {
    await dispatcher.close();
    throw error;
  }
  return new ProcessStudio(dispatcher, { pixels, fileBytes: limits.fileBytes }, timeoutMs);
}
