import { vulkan } from '../../../backends/vulkan/index.js';
import { serve } from '../../../index.js';
import '../../../scene/index.js';

serve({ backend: vulkan() });
