import { type BufferHandle, defineCommand, enqueue, type RowHandle, type Table, t } from '../../core.js';
import type { OwnVertices } from './proxies.js';
import { renderSceneOf } from './render-scene.js';

type VertexTable<Name extends string> = Pick<
  Table<{ vertices: typeof t.buffer }, Name>,
  'name' | 'handle' | 'columns' | 'indexOf'
>;

/** A pipe may not have made the buffer yet when the proxy is told of the row, so it is looked up when drawn. */
class RowVertices<Name extends string> implements OwnVertices {
  readonly offset = 0;
  private readonly table: VertexTable<Name>;
  private readonly row: RowHandle<Name>;

  constructor(table: VertexTable<Name>, row: RowHandle<Name>) {
    this.table = table;
    this.row = row;
  }

  get buffer(): BufferHandle {
    return this.table.columns.vertices[this.table.indexOf(this.row)] as BufferHandle;
  }
}

/** Declares the command that makes a proxy draw the `vertices` of a row in a pipe's table, and returns its sender. */
export function defineAttachVertices<Name extends string>(table: VertexTable<Name>) {
  const attach = defineCommand({
    name: `Attach${table.name}`,
    args: { scene: t.u32, proxy: t.u32, row: t.u32 },
    run({ scene, proxy, row }) {
      renderSceneOf(scene).proxy(proxy).vertices = new RowVertices(table, row as RowHandle<Name>);
    },
  });
  return (scene: number, proxy: number, row: RowHandle<Name>): void => enqueue(attach, { scene, proxy, row });
}
