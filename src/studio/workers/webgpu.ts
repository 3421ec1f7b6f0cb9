import { webgpu } from '../../backends/webgpu/index.js';
import { serve } from '../../core.js';
import '../../scene/index.js';

serve({ backend: webgpu() });
