import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './support/commands.js';
import './programs.bodies.js';

serve({ backend: vulkan() });
