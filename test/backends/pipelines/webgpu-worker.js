import { serve } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import './programs.js';

serve({ backend: webgpu() });
