import { flag } from './kinds.js';

export const vulkanSettings = {
  'vulkan.validate': flag(false, 'at start', 'Turn on the Khronos validation layer, where it is installed.'),
  'vulkan.vsync': flag(true, 'live', "Show at most one frame for each refresh of a window's display."),
};
