import { nullBackend } from 'renderpipe/null';
import { vulkan } from 'renderpipe/vulkan';

const name = process.env.CROWD_BACKEND;

export const backend = name === 'vulkan' ? vulkan() : nullBackend({ log: name === 'logged' });
