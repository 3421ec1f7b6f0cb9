import { flag, integer, text } from './kinds.js';

export const rhiSettings = {
  'rhi.device': text('', 'Index or part of the name of the device to use; empty picks the best.'),
  'rhi.auxThread': flag(true, 'at start', 'Create resources and compile pipelines on a thread of their own.'),
  'rhi.minDrawsPerChunk': integer(
    512,
    [1, 2 ** 30],
    'live',
    'Fewest draws worth a secondary command buffer.',
  ),
};
