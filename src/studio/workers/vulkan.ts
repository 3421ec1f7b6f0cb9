import { vulkan } from '../../backends/vulkan/index.js';
import { serve } from '../../core.js';
import '../../scene/index.js';

serve({ backend: vulkan() });
