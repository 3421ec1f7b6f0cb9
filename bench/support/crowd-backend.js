import { nullBackend } from 'renderpipe/null';
import { vulkan } from 'renderpipe/vulkan';

export const backend = process.env.CROWD_BACKEND === 'vulkan' ? vulkan() : nullBackend();
