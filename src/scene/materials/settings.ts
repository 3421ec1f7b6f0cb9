import { defineSettings } from '../../core.js';

const settings = defineSettings(({ choice }) => ({
  'scene.compressedTextures': choice(
    'auto',
    ['auto', 'on', 'off'],
    'live',
    'Keep KTX2 images added from now on block-compressed, where the device can sample them; auto avoids BC7 on a software device.',
  ),
}));

declare module '../../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
