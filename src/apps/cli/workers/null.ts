import { nullBackend } from '../../../backends/null/index.js';
import { serve } from '../../../index.js';
import '../../../scene/index.js';

serve({ backend: nullBackend() });
