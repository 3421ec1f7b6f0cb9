import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './passes.bodies.js';

serve({ backend: vulkan() });
