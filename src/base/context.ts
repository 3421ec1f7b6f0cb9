// Where the calling code runs: on which thread, and in what role.

import { quote, RenderpipeError } from './errors.js';
import { suggest } from './spelling.js';

export const GAME_THREAD = 0;
export const RENDER_THREAD = 1;
export const RHI_THREAD = 2;
export const AUX_THREAD = 3;
export const FIRST_WORKER = 4;
export const MAX_THREADS = 32;

export function threadName(thread: number): string {
  return ['Game', 'Render', 'RHI', 'RHI Aux'][thread] ?? `Worker ${thread - FIRST_WORKER + 1}`;
}

/** A role belongs to the code, not the thread: a batch is `pipe` even when the game thread runs it. */
export type Role = 'game' | 'render' | 'pipe' | 'rhi' | 'task';

/** One command or task that is running on this thread, or at the bottom of the stack the thread's own code. */
export class Scope {
  role: Role = 'game';
  /** The command or task that is running. */
  name = '';
  /** The slot of the pipe whose tables this code may touch, or 0. Nested tasks inherit it. */
  access = 0;
  /** Whether some queue cannot go on until this code ends. Such code must not wait for room in a queue. */
  blocksQueue = false;
  /** The event that is done when this code and its nested tasks are. A command gets one with its first nested task. */
  parent = 0;
}

const scopes = [new Scope()];

/** This thread's identity, and the stack of commands and tasks that it is running. */
export const context = {
  /** Whether the thread is part of a runtime. */
  attached: false,
  /** Counts the runtimes that this thread has left. An object that outlives its runtime tells so by this. */
  runtimeSerial: 0,
  /** On the game thread, from when close begins to drain the queues. */
  isClosing: false,
  thread: GAME_THREAD,
  threadName: threadName(GAME_THREAD),
  /** How many scopes lie under `scope`. A command that runs at once, or a task run by a wait, adds one. */
  depth: 0,
  /** The blocking waits on this thread's stack. */
  waits: 0,
  scope: scopes[0],
};

export function enterScope(role: Role, name: string, access: number, blocksQueue: boolean): Scope {
  const depth = ++context.depth;
  if (depth === scopes.length) scopes.push(new Scope());
  const scope = scopes[depth];
  scope.role = role;
  scope.name = name;
  scope.access = access;
  scope.blocksQueue = blocksQueue || context.scope.blocksQueue;
  scope.parent = 0;
  context.scope = scope;
  return scope;
}

export function leaveScope(): void {
  context.scope = scopes[--context.depth];
}

export function attachContext(thread: number, role: Role): void {
  context.attached = true;
  context.thread = thread;
  context.threadName = threadName(thread);
  scopes[0].role = role;
}

export function detachContext(): void {
  attachContext(GAME_THREAD, 'game');
  context.attached = false;
  context.isClosing = false;
  context.runtimeSerial++;
}

/** True in the application's own code on the thread that started the runtime. */
export const isGameThread = (): boolean => context.scope.role === 'game';
/** True in a render thread command. False in a pipe's command, whichever thread runs it. */
export const isRenderThread = (): boolean => context.scope.role === 'render';
/** True in a command that was sent with `enqueueOnRhiThread`. */
export const isRhiThread = (): boolean => context.scope.role === 'rhi';
/** True in a render thread command and in a pipe's command. */
export const isParallelRender = (): boolean => isRenderThread() || context.scope.role === 'pipe';

/** For an error: where the calling code runs, as in `in command "Draw" on thread "Render"`. */
export function describePlace(): string {
  const { role, name } = context.scope;
  const thread = `on thread ${quote(context.threadName)}`;
  if (context.depth === 0) return thread;
  return `in ${role === 'task' ? 'task' : 'command'} ${quote(name)} ${thread}`;
}

export function requireRuntime(action: string): void {
  if (context.attached) return;
  throw new RenderpipeError(
    'RP_NOT_STARTED',
    `${action} needs a running runtime. Call it after "await start(...)" and before "close()".`,
  );
}

export function requireGameThread(action: string): void {
  requireRuntime(action);
  if (isGameThread()) return;
  throw new RenderpipeError(
    'RP_WRONG_THREAD',
    `${action} belongs to the game thread, but was called ${describePlace()}. Call it from the game's own code.`,
  );
}

const places = {
  game: isGameThread,
  render: isRenderThread,
  rhi: isRhiThread,
  'parallel render': isParallelRender,
};

/** Throws unless the calling code runs where it expects to. */
export function assertThread(expected: keyof typeof places): void {
  if (!Object.hasOwn(places, expected)) {
    const advice = suggest(expected, Object.keys(places));
    throw new RenderpipeError('RP_BAD_ARGUMENT', `there is no thread ${quote(expected)}. ${advice}`);
  }
  if (places[expected]()) return;
  throw new RenderpipeError(
    'RP_WRONG_THREAD',
    `this code is for the ${expected} thread, but ran ${describePlace()}. Send it there as a command.`,
  );
}
