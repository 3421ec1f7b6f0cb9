// The pipe's copy of a scene's extras. They lie in one block, whose ranges the game thread gives out.
import { defineCommand, heap, t } from '../../core.js';
import { unlessLost } from './pipe.js';
import { type Rows, sceneRows } from './rows.js';

/** Says where the `count` words that follow it belong. */
export const ExtrasPiece = { first: 0, count: 1, length: 2 } as const;

function reserveExtras(rows: Rows, length: number): Int32Array {
  const old = rows.extras;
  const capacity = old ? heap.view(old).length : 0;
  if (length > capacity) {
    rows.extras = heap.allocate(Int32Array, Math.max(length, capacity * 2));
    if (old) {
      heap.view(rows.extras).set(heap.view(old));
      heap.free(old);
    }
  }
  return heap.view(rows.extras);
}

export const storeExtras = defineCommand({
  name: 'StoreExtras',
  args: { scene: sceneRows.table.handle, length: t.u32, pieces: t.int32Array },
  run({ scene, length, pieces }) {
    const rows = sceneRows.table.get(scene);
    unlessLost(rows.loss, () => {
      const extras = reserveExtras(rows, length);
      for (let at = 0; at < pieces.length; ) {
        let to = pieces[at + ExtrasPiece.first];
        const end = at + ExtrasPiece.length + pieces[at + ExtrasPiece.count];
        for (at += ExtrasPiece.length; at < end; at++) extras[to++] = pieces[at];
      }
    });
  },
});
