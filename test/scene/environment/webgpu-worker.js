import { serve } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import './probe.bodies.js';

serve({ backend: webgpu() });
