import { defineSettings } from '../base/settings/table.js';

const settings = defineSettings(({ integer }) => ({
  stallMs: integer(
    10_000,
    [0, 3_600_000],
    'live',
    'Report a wait that makes no progress this long, and have close give up after twice that; 0 never.',
  ),
}));

declare module '../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
