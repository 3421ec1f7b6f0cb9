import { vulkan } from '../../backends/vulkan/index.js';
import { serve } from '../../runtime/index.js';
import '../../scene/index.js';

serve({ backend: vulkan() });
