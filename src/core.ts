// The core's public API. It loads no back end or native module. The layers from render-graph/ on use only this.
import './runtime/settings.js';
import './commands/settings.js';
import './tasks/settings.js';
import './trace/settings.js';
import './rhi/settings.js';
import { commandListType } from './commands/lists/list.js';
import { t as dataTypes } from './schema/types.js';
import { eventType } from './tasks/event-type.js';

/**
 * The types of arguments, results and table fields.
 *
 * @example
 * const args = { id: t.u32, transform: t.mat4, label: t.optional(t.string), indices: t.uint16Array };
 */
export const t = { ...dataTypes, event: eventType, commandList: commandListType };

export { Worker } from '#platform';
export {
  assertThread,
  isGameThread,
  isParallelRender,
  isRenderThread,
  isRhiThread,
} from './base/context.js';
export {
  type CompilerMessage,
  type ErrorCode,
  type ErrorCodes,
  printable,
  printableLines,
  quote,
  RenderpipeError,
} from './base/errors.js';
export { KnownKeys } from './base/keys.js';
export {
  defineSettings,
  parseSetting,
  type SettingName,
  type Settings,
  type SettingsTable,
  settingsTable,
} from './base/settings/table.js';
export { setting } from './base/settings/values.js';
export { type Command, defineCommand } from './commands/define/command.js';
export { listPipes } from './commands/define/list-pipes.js';
export { definePipe, type Pipe } from './commands/define/pipe.js';
export type * from './commands/error-codes.js';
export { type CommandList, createCommandList } from './commands/lists/list.js';
export { launchRecord, parallelRecord } from './commands/lists/parallel-record.js';
export {
  onStop,
  requireSyncPoint,
  startRecording,
  stopRecording,
  syncScope,
} from './commands/pipes/window.js';
export { waitForRoom } from './commands/queue/budget.js';
export { enqueue, enqueueOnRhiThread } from './commands/routing/enqueue.js';
export {
  type InterceptedCommand,
  setInterceptor,
  type TakenCommand,
} from './commands/routing/interceptor.js';
export { transaction } from './commands/routing/transaction.js';
export { defineRenderState, type RenderState } from './commands/state/render-state.js';
export { defineResource, type Resource } from './commands/state/resource.js';
export { defineTable, type Row, type RowHandle, type Table } from './commands/state/table.js';
export { deferCleanup } from './commands/sync/cleanup.js';
export { fence } from './commands/sync/fence.js';
export { flush, flushSync } from './commands/sync/flush.js';
export type { FrameStatistics } from './commands/sync/frame-log.js';
export { bundleFences, type Fence, type FenceDepth } from './commands/sync/stream-fence.js';
export { type Block, heap } from './memory/blocks.js';
export type * from './memory/error-codes.js';
export type { Handle } from './memory/handles.js';
export type * from './rhi/error-codes.js';
export type { Backend } from './rhi/host.js';
export * from './rhi/index.js';
export type * from './runtime/error-codes.js';
export { onClose } from './runtime/on-close.js';
export type { Mode } from './runtime/plan.js';
export type { Runtime } from './runtime/runtime.js';
export { serve } from './runtime/serve.js';
export { type StartOptions, start } from './runtime/start.js';
export type { Statistics } from './runtime/statistics.js';
export type { Fields, FieldType, Input, Output, Type } from './schema/type.js';
export { defineTask, launch, type Task } from './tasks/define.js';
export type * from './tasks/error-codes.js';
export { createEvent, isDone, type TaskEvent, trigger } from './tasks/events.js';
export { defineLoop, type Loop, launchFor, parallelFor } from './tasks/loops.js';
export { waitSync } from './tasks/wait.js';
export { wait } from './tasks/wait-async.js';
export type * from './threads/error-codes.js';
