// The public entry point, "renderpipe". It loads no back end, scene or native module.
import { commandListType } from '../commands/list.js';
import { t as dataTypes } from '../memory/schema.js';
import { eventType } from '../tasks/event-type.js';

/** The types of arguments, results and table fields. */
export const t = { ...dataTypes, event: eventType, commandList: commandListType };

export { Worker } from '#platform';
export {
  assertThread,
  isGameThread,
  isParallelRender,
  isRenderThread,
  isRhiThread,
} from '../base/context.js';
export { type ErrorCode, RenderpipeError } from '../base/errors.js';
export { KnownKeys } from '../base/keys.js';
export { type SettingName, type Settings, settingsTable } from '../base/settings/table.js';
export { setting } from '../base/settings/values.js';
export { waitForRoom } from '../commands/budget.js';
export { deferCleanup } from '../commands/cleanup.js';
export { type Command, defineCommand } from '../commands/command.js';
export { enqueue, enqueueOnRhiThread } from '../commands/enqueue.js';
export { bundleFences, type Fence, type FenceDepth, fence } from '../commands/fence.js';
export { flush, flushSync } from '../commands/flush.js';
export type { FrameStatistics } from '../commands/frame-log.js';
export { type InterceptedCommand, setInterceptor, type TakenCommand } from '../commands/interceptor.js';
export { type CommandList, createCommandList } from '../commands/list.js';
export { launchRecord, parallelRecord } from '../commands/parallel-record.js';
export { definePipe, type Pipe } from '../commands/pipe.js';
export { defineRenderState, type RenderState } from '../commands/render-state.js';
export { defineResource, type Resource } from '../commands/resource.js';
export { defineTable, type Row, type RowHandle, type Table } from '../commands/table.js';
export { transaction } from '../commands/transaction.js';
export { onStop, startRecording, stopRecording, syncScope } from '../commands/window.js';
export { type Block, heap } from '../memory/blocks.js';
export type { Handle } from '../memory/handles.js';
export type { Fields, FieldType, Input, Output, Type } from '../memory/type.js';
export type { Backend } from '../rhi/host.js';
export * from '../rhi/index.js';
export { defineTask, launch, type Task } from '../tasks/define.js';
export { createEvent, isDone, type TaskEvent, trigger } from '../tasks/graph.js';
export { defineLoop, type Loop, launchFor, parallelFor } from '../tasks/loops.js';
export { waitSync } from '../tasks/wait.js';
export { wait } from '../tasks/wait-async.js';
export { onClose } from './on-close.js';
export type { Mode } from './plan.js';
export type { Runtime } from './runtime.js';
export { serve } from './serve.js';
export { type StartOptions, start } from './start.js';
export type { Statistics } from './statistics.js';
