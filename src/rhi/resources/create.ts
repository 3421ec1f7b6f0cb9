// Turns a checked descriptor into a handle at once, and asks the creator to build the API object later.
import { RenderpipeError } from '../../base/errors.js';
import { setting } from '../../base/settings/values.js';
import { allocate, free, storeText } from '../../memory/heap.js';
import { type Address, i32, u8 } from '../../memory/views.js';
import { atomics } from '../../platform/atomics.js';
import { rhiContext } from '../context.js';
import type { ResourceDescriptor } from '../descriptors.js';
import type { Description, ResourceKind } from '../driver/descriptions.js';
import { MessageKind } from '../mailbox.js';
import { Shared } from '../shared-state.js';
import { Checker, type Keys } from './checker.js';
import type { Fields } from './describe-data.js';
import { addReference, dropReference } from './lifetime.js';
import { dependenciesOf, nameFor } from './resource.js';
import { ROW_WORDS, Row, rowOf } from './table.js';

const LARGE_BYTES = 2 ** 20;

/** Each part of a resource's contents, such as a mip level, starts at a multiple of 8 bytes. */
export function paddedBytes(bytes: number): number {
  return Math.ceil(bytes / 8) * 8;
}

/** One resource on its way from a descriptor to a handle. */
export class Creation<Kind extends ResourceKind> {
  readonly check: Checker;
  readonly name: string;
  private readonly identity: { kind: Kind; label: string };
  private readonly ignoreHolds: boolean;
  private contents: Address = 0;
  private contentBytes = 0;

  /** Without `keys`, the descriptor's keys are taken to have been checked already. */
  constructor(kind: Kind, descriptor: ResourceDescriptor, keys?: Keys) {
    this.identity = { kind, label: String(descriptor?.label ?? '') };
    this.name = nameFor(this.identity);
    this.check = new Checker(this.name);
    this.ignoreHolds = Boolean(this.check.object('the descriptor', descriptor).ignoreHolds);
    if (keys !== undefined) this.check.keys('', descriptor, keys);
  }

  /** Copies the parts into one heap block. */
  storeContents(parts: readonly Uint8Array[]): Address {
    const bytes = parts.reduce((sum, part) => sum + paddedBytes(part.length), 0);
    if (bytes === 0) return 0;
    this.contents = allocate(bytes);
    this.contentBytes = bytes;
    let at = this.contents * 4;
    for (const part of parts) {
      const end = at + paddedBytes(part.length);
      u8.set(part, at);
      u8.fill(0, at + part.length, end);
      at = end;
    }
    return this.contents;
  }

  /** Fills a row of the resource table, and returns its handle. */
  finish<Handle extends number>(fields: Fields<Kind>): Handle {
    const { shared, resourcePool, requests, driver, createNow } = rhiContext();
    const description = Object.assign(this.identity, fields) as unknown as Description;
    const retained: Address[] = [];
    let text = 0;
    let handle = 0;
    try {
      for (const dependency of dependenciesOf(description)) {
        addReference(dependency, rowOf(dependency));
        retained.push(rowOf(dependency));
      }
      text = storeText(JSON.stringify(description));
      handle = resourcePool.allocate();
      if (handle === 0) throw this.tableFull();
    } catch (error) {
      retained.forEach(dropReference);
      for (const block of [text, this.contents]) if (block !== 0) free(block);
      throw error;
    }
    const row = rowOf(handle);
    // `references` keeps the row's last value until the row is complete, so that a stale handle still fails to retain.
    i32.fill(0, row + Row.references + 1, row + ROW_WORDS);
    i32[row + Row.userReferences] = 1;
    i32[row + Row.ignoreHolds] = Number(this.ignoreHolds);
    i32[row + Row.description] = text;
    i32[row + Row.contents] = this.contents;
    i32[row + Row.contentBytes] = this.contentBytes;
    i32[row + Row.serial] = atomics.add(i32, shared + Shared.creationsRequested, 1);
    // One for the user, and one that the executor drops when it hears from the creator.
    atomics.store(i32, row + Row.references, 2);
    atomics.store(i32, row + Row.handle, handle);
    requests.send(MessageKind.create, handle);
    // The next texture's contents can then take the place of these in the heap.
    if (description.kind === 'texture' && this.contentBytes >= LARGE_BYTES && driver.fillInPlace)
      createNow?.();
    return handle as Handle;
  }

  private tableFull(): RenderpipeError {
    return new RenderpipeError(
      'RP_TABLE_FULL',
      `${this.name} cannot be created while ${setting('rhi.maxResources')} resources exist. Release some, or raise rhi.maxResources.`,
    );
  }
}
