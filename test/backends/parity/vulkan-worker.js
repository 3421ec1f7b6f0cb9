import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './commands.js';

serve({ backend: vulkan() });
