import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import '../rhi/support/commands.js';
import './tasks.bodies.js';

serve({ backend: vulkan() });
