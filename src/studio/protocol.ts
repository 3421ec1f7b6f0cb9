// The messages between a studio and one of its processes.
//
// The studio sends `start` once, and after `ready` any number of calls. The process answers each call once, with `done` or
// `failed`, even one that was cancelled. Or it sends `broken`, after which nothing that it says counts, and it is killed.
// A process whose thread hangs can say nothing, so it tells beforehand whose time is running, and the studio keeps the
// timer.
import { type ErrorCode, RenderpipeError, type Settings } from '../core.js';
import type { ModelLimits } from '../scene/index.js';
import type { StudioOptions } from './api.js';
import type { CheckedOptions } from './options.js';

export interface Setup {
  readonly backend: NonNullable<StudioOptions['backend']>;
  readonly settings: Partial<Settings>;
  readonly limits: ModelLimits;
  /** Whether `ready` lists the other devices. */
  readonly findsOthers: boolean;
}

/** A model, and how it is to be read. Paths are absolute. */
export interface ModelRequest {
  readonly source: string | Uint8Array;
  readonly name: string;
  readonly root: string | undefined;
  readonly entry: string | undefined;
}

export interface RenderRequest {
  readonly model: ModelRequest;
  readonly picture: CheckedOptions;
  readonly strict: boolean;
}

export interface Drawing {
  readonly data: Uint8Array;
  readonly warnings: readonly string[];
  readonly device: string;
}

/** A model alone asks for its `ModelInfo`. */
export type Request = RenderRequest | { readonly model: ModelRequest };

export type ToProcess =
  /** `folder` does not exist yet. It is for the process's temporary files. */
  | { readonly type: 'start'; readonly setup: Setup; readonly folder: string }
  | { readonly type: 'call'; readonly id: number; readonly request: Request }
  | { readonly type: 'cancel'; readonly id: number }
  | { readonly type: 'close' };

export interface SentError {
  readonly code: ErrorCode;
  readonly problem: string;
}

export type FromProcess =
  | { readonly type: 'ready'; readonly otherDevices: readonly number[] }
  /** From now on the time counts for that call, which has had `usedMs` so far. */
  | { readonly type: 'working'; readonly id: number | undefined; readonly usedMs: number }
  | { readonly type: 'done'; readonly id: number; readonly result: unknown }
  | { readonly type: 'failed'; readonly id: number; readonly error: SentError }
  | { readonly type: 'broken'; readonly error: SentError }
  /** It holds much more memory than its work needs, and should be replaced once its calls are done. */
  | { readonly type: 'bloated' };

export function toSent(error: unknown): SentError {
  if (error instanceof RenderpipeError)
    return { code: error.code, problem: error.message.slice(`${error.code}: `.length) };
  // Anything else is a defect of ours, and whoever reports it needs the stack.
  return { code: 'RP_STUDIO_FAILED', problem: (error instanceof Error && error.stack) || String(error) };
}

export const fromSent = ({ code, problem }: SentError): RenderpipeError => new RenderpipeError(code, problem);
