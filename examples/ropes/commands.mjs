import { defineCommand, definePipe, defineTable, t } from 'renderpipe';

export const Ropes = definePipe('Ropes');
export const ropes = defineTable('ropes', { length: t.f32 }, { owner: Ropes });

export const updateRope = defineCommand({
  name: 'UpdateRope',
  args: { rope: ropes.handle, start: t.vec3, end: t.vec3 },
  run({ rope, start, end }) {
    ropes.get(rope).length = Math.hypot(...end.map((value, axis) => value - start[axis]));
  },
});

export const drawRope = defineCommand({
  name: 'DrawRope',
  args: { rope: ropes.handle },
  run: ({ rope }) => console.log(`drawing ${ropes.get(rope).length} m of rope`),
});
