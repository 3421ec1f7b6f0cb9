import { webgpu } from '../../../backends/webgpu/index.js';
import { serve } from '../../../index.js';
import '../../../scene/index.js';

serve({ backend: webgpu() });
