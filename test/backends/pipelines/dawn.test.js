import { webgpu } from 'renderpipe/webgpu';
import { testPipelines } from './suite.js';

// Dawn refuses Mesa's software driver, and takes the one that comes with Chromium.
process.env.VK_ADD_DRIVER_FILES ??= '/usr/lib/chromium/vk_swiftshader_icd.json';

testPipelines(webgpu, new URL('./webgpu-worker.js', import.meta.url));
