// A render resource: a table row whose init, updates and release are commands to one destination, and so in order.
import { quote } from '../../base/errors.js';
import { KnownKeys } from '../../base/keys.js';
import type { RhiList } from '../../rhi/lists.js';
import { struct } from '../../schema/composite-types.js';
import type { Fields, Input, Output } from '../../schema/type.js';
import { checkSpec, requireBody } from '../../tasks/define.js';
import { CommandDefinition, NEEDS, type Needs } from '../define/command.js';
import type { Pipe } from '../define/pipe.js';
import { enqueue } from '../routing/enqueue.js';
import { routingScope } from '../routing/scope.js';
import { defineTable, discardRow, type Row, type RowHandle, type Table, type TableFields } from './table.js';

interface Step<F, Args, List> {
  args?: Args;
  run(row: Row<F>, args: Output<Args>, rhi: List): void;
}

export interface ResourceSpec<Name, F, InitArgs, UpdateArgs, N> {
  /** Names its table, and its commands `Init<name>`, `Update<name>` and `Release<name>`. */
  name: Name;
  /** Where its commands run. Default: the render thread. */
  pipe?: Pipe;
  /** Default `rhi`. */
  needs?: N;
  capacity?: number;
  fields: F;
  init: Step<F, InitArgs, N extends 'rhi' ? RhiList : undefined>;
  update?: Step<F, UpdateArgs, N extends 'rhi' ? RhiList : undefined>;
  /** The row is freed after it. */
  release?(row: Row<F>, rhi: N extends 'rhi' ? RhiList : undefined): void;
}

/** The game thread's side of a declared resource. Each method enqueues a command. */
export interface Resource<Name extends string, F extends TableFields, InitArgs, UpdateArgs> {
  readonly table: Table<F, Name>;
  /** Returns the handle at once. The row is filled when the command runs. */
  init(args: Input<InitArgs>): RowHandle<Name>;
  update(handle: RowHandle<Name>, args: Input<UpdateArgs>): void;
  release(handle: RowHandle<Name>): void;
}

type NoFields = Record<never, never>;

const resourceKeys = new KnownKeys<ResourceSpec<string, TableFields, Fields, Fields, Needs>>({
  name: true,
  pipe: true,
  needs: NEEDS,
  capacity: true,
  fields: true,
  init: true,
  update: true,
  release: true,
});
const stepKeys = new KnownKeys<Step<TableFields, Fields, unknown>>({ args: true, run: true });

function checkStep(step: { run: unknown } | undefined, owner: string): void {
  stepKeys.check(step, owner, 'RP_BAD_DEFINITION');
  requireBody(step?.run, owner);
}

/**
 * Declares a table together with the commands that fill, change and free its rows.
 *
 * @example
 * const lights = defineResource({
 *   name: 'Light',
 *   needs: 'nothing',
 *   fields: { intensity: t.f32 },
 *   init: { args: { intensity: t.f32 }, run: (row, { intensity }) => void (row.intensity = intensity) },
 * });
 * const light = lights.init({ intensity: 2 });
 * lights.release(light);
 */
export function defineResource<
  const Name extends string,
  const F extends TableFields,
  const InitArgs extends Fields = NoFields,
  const UpdateArgs extends Fields = NoFields,
  N extends 'nothing' | 'rhi' = 'rhi',
>(spec: ResourceSpec<Name, F, InitArgs, UpdateArgs, N>): Resource<Name, F, InitArgs, UpdateArgs> {
  checkSpec(resourceKeys, spec, 'resource');
  const { name, pipe, needs = 'rhi', capacity } = spec;
  checkStep(spec.init, `init of resource ${quote(name)}`);
  if (spec.update !== undefined) checkStep(spec.update, `update of resource ${quote(name)}`);
  if (spec.release !== undefined) requireBody(spec.release, `release of resource ${quote(name)}`);
  const table = defineTable(name, spec.fields, { owner: pipe, capacity });

  type Body = (handle: RowHandle<Name>, args: never, rhi: never) => void;
  const sender = (verb: string, fields: Fields | undefined, body: Body) => {
    const command = new CommandDefinition({
      name: `${verb}${name}`,
      args: { handle: table.handle, args: struct(fields ?? {}) },
      needs,
      run: ({ handle, args }, rhi) => body(handle as RowHandle<Name>, args as never, rhi as never),
    });
    return (handle: RowHandle<Name>, args?: unknown): void => {
      if (pipe === undefined) enqueue(command as never, { handle, args } as never);
      else pipe.enqueue(command as never, { handle, args } as never);
    };
  };

  const sendInit = sender('Init', spec.init.args, (handle, args, rhi) =>
    spec.init.run(table.get(handle), args, rhi),
  );
  return {
    table,
    init(args) {
      const handle = table.allocate();
      const discard = (): void => discardRow(table as unknown as Table, handle);
      try {
        sendInit(handle, args);
      } catch (error) {
        discard();
        throw error;
      }
      routingScope().transaction?.push({ commit() {}, abort: discard });
      return handle;
    },
    update: sender('Update', spec.update?.args, (handle, args, rhi) =>
      spec.update?.run(table.get(handle), args, rhi),
    ),
    release: sender('Release', undefined, (handle, _args, rhi) => {
      const row = table.get(handle);
      try {
        spec.release?.(row, rhi);
      } finally {
        table.free(handle);
      }
    }),
  };
}
