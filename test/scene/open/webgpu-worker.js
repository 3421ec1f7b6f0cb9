import { serve } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import './components.bodies.js';
import './passes.bodies.js';

serve({ backend: webgpu() });
