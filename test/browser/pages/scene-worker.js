import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';
import '../../scene/open/passes.bodies.js';

serve({ backend: webgpu() });
