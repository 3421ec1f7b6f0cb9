import { defineCommand, definePipe, t } from 'renderpipe';

export const KINDS = 50;

let sum = 0;

/** An id and a matrix, as many different commands. */
export const setTransform = Array.from({ length: KINDS }, (_, kind) =>
  defineCommand({
    name: `SetTransform${kind}`,
    args: { id: t.u32, matrix: t.mat4 },
    run({ id, matrix }) {
      sum += id + matrix[12] + kind;
    },
  }),
);

export const takeSum = defineCommand({
  name: 'TakeSum',
  returns: t.f64,
  run() {
    const taken = sum;
    sum = 0;
    return taken;
  },
});

export const pipes = ['A', 'B', 'C', 'D'].map((name) => definePipe(name));

export const spin = defineCommand({
  name: 'Spin',
  args: { ms: t.f32 },
  run({ ms }) {
    for (const end = performance.now() + ms; performance.now() < end; );
  },
});
