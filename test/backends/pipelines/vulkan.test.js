import { vulkan } from 'renderpipe/vulkan';
import { testPipelines } from './suite.js';

testPipelines(vulkan, new URL('./vulkan-worker.js', import.meta.url));
