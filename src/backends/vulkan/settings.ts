import { defineSettings } from '../../base/settings/table.js';

const settings = defineSettings(({ flag, integer }) => ({
  'vulkan.accelerator': flag(
    true,
    'at start',
    'Translate draws in C, where there is a C compiler to build it.',
  ),
  'vulkan.shaderCacheBytes': integer(
    64 << 20,
    [0, 2 ** 31 - 1],
    'at start',
    'The most disk space for compiled WGSL, which later runs reuse. 0 turns the cache off.',
  ),
  'vulkan.validate': flag(false, 'at start', 'Turn on the Khronos validation layer, where it is installed.'),
  'vulkan.vsync': flag(true, 'live', "Show at most one frame for each refresh of a window's display."),
}));

declare module '../../base/settings/table.js' {
  interface SettingsTable extends Readonly<typeof settings> {}
}
