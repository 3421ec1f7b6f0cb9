import { nullBackend } from '../../backends/null/index.js';
import { serve } from '../../runtime/index.js';
import '../../scene/index.js';

serve({ backend: nullBackend() });
