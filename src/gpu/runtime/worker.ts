// The entry of the devices' other threads.
import { vulkan } from '../../backends/vulkan/index.js';
import { serve } from '../../core.js';
import './commands.js';

serve({ backend: vulkan() });
