import { serve } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import './commands.js';

serve({ backend: webgpu() });
