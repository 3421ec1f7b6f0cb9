import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './components.bodies.js';
import './passes.bodies.js';

serve({ backend: vulkan() });
