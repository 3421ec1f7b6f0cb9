import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './probe.bodies.js';

serve({ backend: vulkan() });
