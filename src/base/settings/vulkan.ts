import { flag } from './kinds.js';

export const vulkanSettings = {
  'vulkan.validate': flag(false, 'at start', 'Turn on the Khronos validation layer, where it is installed.'),
};
