import { defineCommand, t } from 'renderpipe';

enum Factor {
  double = 2,
}

export const double = defineCommand({
  name: 'Double',
  args: { value: t.f64 },
  returns: t.f64,
  run: ({ value }): number => value * Factor.double,
});
