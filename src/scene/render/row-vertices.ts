import {
  type BindGroupHandle,
  type BufferHandle,
  defineCommand,
  enqueue,
  type RowHandle,
  type Table,
  t,
} from '../../core.js';
import { renderSceneOf } from './render-scene.js';

type VertexTable<Name extends string> = Pick<
  Table<{ vertices: typeof t.buffer }, Name>,
  'name' | 'handle' | 'columns' | 'indexOf'
>;

/** Where a component is drawn: its model on the render thread, and its one row. */
export interface ComponentRef {
  readonly scene: number;
  readonly model: number;
  readonly row: number;
}

/** Declares the command that makes a component draw the `vertices` of a row in a pipe's table, and returns its sender. */
export function defineAttachVertices<Name extends string>(table: VertexTable<Name>) {
  const attach = defineCommand({
    name: `Attach${table.name}`,
    args: { scene: t.u32, model: t.u32, row: t.u32, owner: t.u32 },
    run({ scene, model, row, owner }) {
      const vertices = {
        deform: 'none' as const,
        group: 0 as BindGroupHandle,
        // The pipe may not have made the buffer yet, so it is looked up when drawn.
        get buffer(): BufferHandle {
          return table.columns.vertices[table.indexOf(owner as RowHandle<Name>)] as BufferHandle;
        },
      };
      renderSceneOf(scene).addPage(model, { slot: 0, capacity: 1, row, vertices });
    },
  });
  return ({ scene, model, row }: ComponentRef, owner: RowHandle<Name>): void =>
    enqueue(attach, { scene, model, row, owner });
}
