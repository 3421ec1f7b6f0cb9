import { defineCommand, definePipe, t } from 'renderpipe';

export const Sums = definePipe('Sums');
export const Add = defineCommand({
  name: 'Add',
  args: { terms: t.vec2 },
  returns: t.f32,
  run: ({ terms }) => terms[0] + terms[1],
});
