import { serve } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import './passes.bodies.js';

serve({ backend: webgpu() });
