// The null back end's encoder. It checks that each resource a command names exists, and makes the log's lines.
import { quote, RenderpipeError } from '../../base/errors.js';
import { loadText } from '../../memory/text.js';
import { type Address, i32, layout, u32 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import {
  accessNames,
  type Barrier,
  type CommandBuffer,
  type CommandName,
  type CommandSink,
  choices,
  commandTable,
  describe,
  type Encoder,
  HeapCodec,
  nameOf,
  nativeOf,
  type Operations,
  type PassDescription,
  replay,
} from '../../rhi/driver/index.js';
import { t } from '../../schema/types.js';

/** The null back end's words for each resource. `users` counts the command buffers that are not yet retired. */
export const Native = layout('exists', 'users');

/** A command buffer is the address of one of these: its lines for the log, and the resources that it names. */
export const recordingCodec = new HeapCodec<{ lines: string[]; resources: number[] }>(
  t.struct({ lines: t.array(t.string), resources: t.array(t.i32) }),
);

export function violation(problem: string): RenderpipeError {
  return new RenderpipeError(
    'RP_API_FAILED',
    `the null back end found that ${problem}. This is a fault in renderpipe: please report it.`,
  );
}

const showAccess = (mask: number): string => accessNames(mask).join('+') || 'none';

/** All of an encoder but its commands, which `createEncoder` adds from the table. */
class NullEncoder implements Omit<Encoder, CommandName> {
  readonly logging: boolean;
  lines: string[] = [];
  private resources = new Set<number>();
  private recording = false;

  constructor(logging: boolean) {
    this.logging = logging;
  }

  beginPrimary(): void {
    if (this.recording) throw violation('one thread is recording two command buffers');
    this.recording = true;
  }

  beginSecondary(): void {
    this.beginPrimary();
  }

  end(): CommandBuffer {
    const recording = { lines: this.lines, resources: [...this.resources] };
    this.lines = [];
    // Clearing a long-lived Set would make its next table in the old generation, which is rarely collected.
    this.resources = new Set();
    this.recording = false;
    return recordingCodec.store(recording);
  }

  barriers(barriers: readonly Barrier[]): void {
    for (const {
      resource,
      isTexture,
      before,
      after,
      baseMipLevel,
      mipLevelCount,
      baseArrayLayer,
      arrayLayerCount,
    } of barriers) {
      this.use(resource);
      if (!this.logging) continue;
      const range = isTexture
        ? ` levels=${baseMipLevel}+${mipLevelCount} layers=${baseArrayLayer}+${arrayLayerCount}`
        : '';
      this.lines.push(`barrier ${nameOf(resource)} ${showAccess(before)} -> ${showAccess(after)}${range}`);
    }
  }

  beginRenderPass({ label, colors, depthStencil, occlusionQuerySet }: PassDescription): void {
    const attached = colors.filter((color) => color !== null);
    const resolveTargets = attached.flatMap(({ resolve }) => resolve ?? []);
    for (const { texture } of [...attached, ...resolveTargets]) this.use(texture);
    if (depthStencil) this.use(depthStencil.texture);
    if (occlusionQuerySet !== 0) this.use(occlusionQuerySet);
    if (!this.logging) return;
    const attach = (texture: number, ops: Operations<unknown> | null, aspect = '') =>
      ops === null ? [] : [`attach ${aspect}${nameOf(texture)} ${ops.loadOp} ${ops.storeOp}`];
    this.lines.push(
      `beginRenderPass ${quote(label)}`,
      ...attached.flatMap((color) => attach(color.texture, color)),
      ...(depthStencil ? attach(depthStencil.texture, depthStencil.depth) : []),
      ...(depthStencil ? attach(depthStencil.texture, depthStencil.stencil, 'stencil of ') : []),
      ...resolveTargets.map(({ texture }) => `resolve ${nameOf(texture)}`),
    );
  }

  executeSecondaries(secondaries: readonly CommandBuffer[]): void {
    if (!this.logging) return;
    for (const secondary of secondaries)
      this.lines = this.lines.concat('executeSecondary', recordingCodec.load(secondary).lines);
  }

  endRenderPass(): void {
    if (this.logging) this.lines.push('endRenderPass');
  }

  translate(stream: Address): void {
    replay(stream, this as unknown as CommandSink);
  }

  use(resource: number): void {
    if (this.resources.has(resource)) return;
    const native = nativeOf(resource);
    if (atomics.load(i32, native + Native.exists) !== resource)
      throw violation(`a command names resource ${resource}, which does not exist`);
    atomics.add(i32, native + Native.users, 1);
    this.resources.add(resource);
  }
}

function formatCommand(name: CommandName, values: readonly number[]): string {
  const fields = Object.entries(commandTable[name]).flatMap(([field, type], index) => {
    if (type === 'data') return [];
    if (field === 'aspect') return values[index] === 0 ? [] : choices.aspect[values[index]];
    if (type === 'resource') return nameOf(values[index]);
    return type === 'text' ? quote(loadText(values[index])) : `${field}=${values[index]}`;
  });
  const [, , count, offsets] = values;
  if (name === 'setBindGroup' && count > 0)
    fields.push(`offsets=${u32.subarray(offsets, offsets + count).join(',')}`);
  return [name, ...fields].join(' ');
}

export function createEncoder(logging: boolean): Encoder {
  const encoder = new NullEncoder(logging);
  const commands = (Object.keys(commandTable) as CommandName[]).map((name) => {
    const resourceFields = Object.values(commandTable[name]).flatMap((type, index) =>
      type === 'resource' ? index : [],
    );
    const command = (...values: number[]) => {
      for (const index of resourceFields) encoder.use(values[index]);
      if (logging) encoder.lines.push(formatCommand(name, values));
      if (name === 'executeBundle') encoder.translate(describe(values[0], 'renderBundle').stream);
    };
    return [name, command];
  });
  return Object.assign(encoder, Object.fromEntries(commands) as CommandSink);
}
