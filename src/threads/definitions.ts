// Commands, tasks, pipes and tables are declared in modules that each thread imports for itself. This file
// ties those copies together by name, and finds the thread that lacks one before anything is sent to it.

import { context, requireRuntime } from '../base/context.js';
import { quote, RenderpipeError } from '../base/errors.js';
import { locals } from '../base/locals.js';
import { callerFile } from '../base/stack.js';
import { type Address, i32 } from '../memory/views.js';
import { atomics } from '../platform/atomics.js';
import { intern, NameEntry, type NameKind, nameEntry } from './names.js';
import { presentThreads, threadNamesIn } from './table.js';

/** By `kind:name`. Declarations belong to modules, and so outlive runtimes. */
const declared = new Map<string, Definition>();

declare module '../base/locals.js' {
  interface Locals {
    /** By name id. */
    definitions: Definition[];
  }
}

function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let unit = 0; unit < text.length; unit++) value = Math.imul(value ^ text.charCodeAt(unit), 0x01000193);
  return value | 1;
}

/** This thread's copy of a declared command, task, pipe or table. */
export abstract class Definition {
  readonly kind: NameKind;
  readonly name: string;
  /** The id in this runtime, or 0 until `resolve` has found that every thread knows the name. */
  id = 0;
  /** Its types, in words. */
  readonly signature: string;
  /** Captured now, but turned into text only for an error. */
  readonly #origin = new Error();

  readonly #importPath: string | undefined;

  constructor(kind: NameKind, name: string, signature: string, importPath?: string) {
    if (typeof name !== 'string' || name === '') {
      throw new RenderpipeError('RP_BAD_DEFINITION', `a ${kind} needs a name. Give it one that is unique.`);
    }
    if (declared.has(`${kind}:${name}`)) {
      throw new RenderpipeError(
        'RP_BAD_DEFINITION',
        `${kind} ${quote(name)} is declared twice. Threads find it by name, so rename one of the two.`,
      );
    }
    this.kind = kind;
    this.name = name;
    this.signature = signature;
    this.#importPath = importPath;
  }

  /** Call it last in a constructor, once the declaration is known to be good. */
  protected declare(): void {
    declared.set(`${this.kind}:${this.name}`, this);
    if (context.attached) this.announce();
  }

  /** Tells the other threads that this one knows the name. */
  announce(): Address {
    const id = intern(this.kind, this.name);
    const entry = nameEntry(id);
    const signature = hash(this.signature);
    const first = atomics.compareExchange(i32, entry + NameEntry.signature, 0, signature);
    if (first !== 0 && first !== signature) {
      throw new RenderpipeError(
        'RP_BAD_DEFINITION',
        `${this.kind} ${quote(this.name)} is declared differently on thread ${quote(context.threadName)} than ` +
          'on another. Declare it once, in a module that every thread imports.',
      );
    }
    locals.definitions[id] = this;
    atomics.or(i32, entry + NameEntry.knownBy, 1 << context.thread);
    return entry;
  }

  isKnownEverywhere(): boolean {
    return this.id !== 0 || this.#unknownTo() === 0;
  }

  #unknownTo(): number {
    return presentThreads() & ~atomics.load(i32, nameEntry(intern(this.kind, this.name)) + NameEntry.knownBy);
  }

  #module(): string {
    if (this.#importPath !== undefined) return quote(this.#importPath);
    return callerFile(this.#origin) ?? 'the module that declares it';
  }

  /** Returns the id, or throws when some thread could not run what it names. */
  resolve(): number {
    if (this.id !== 0) return this.id;
    requireRuntime(`${this.kind} ${quote(this.name)}`);
    const missing = this.#unknownTo();
    if (missing !== 0) {
      throw new RenderpipeError(
        'RP_UNKNOWN_DEFINITION',
        `${this.kind} ${quote(this.name)} is unknown to ${threadNamesIn(missing).map(quote).join(', ')}. ` +
          `Import ${this.#module()} both in the worker entry and where you call start().`,
      );
    }
    this.id = intern(this.kind, this.name);
    return this.id;
  }

  /** Drops what belonged to the runtime that has closed. */
  forget(): void {
    this.id = 0;
  }
}

/** Call as the thread joins a runtime. */
export function announceDefinitions(): void {
  for (const key of [...declared.keys()].sort()) declared.get(key)?.announce();
}

/** Call as the thread leaves a runtime. */
export function forgetDefinitions(): void {
  for (const definition of declared.values()) definition.forget();
}

/** The definition behind an id that some thread resolved, which proves that this thread has it. */
export function definitionOf<Kind extends Definition>(id: number): Kind {
  return locals.definitions[id] as Kind;
}
