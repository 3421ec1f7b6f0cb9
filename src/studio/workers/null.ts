import { nullBackend } from '../../backends/null/index.js';
import { serve } from '../../core.js';
import '../../scene/index.js';

serve({ backend: nullBackend() });
