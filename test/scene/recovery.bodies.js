import { defineCommand, t } from 'renderpipe';

export const submitLists = defineCommand({
  name: 'SubmitLists',
  args: { lists: t.int32Array },
  needs: 'immediate',
  run({ lists }, immediate) {
    for (const list of lists) immediate.submit([list]);
  },
});
