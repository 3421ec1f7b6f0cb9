import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import '../support/commands.js';
import './rhi-lists.bodies.js';

serve({ backend: vulkan() });
