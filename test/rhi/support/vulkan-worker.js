import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './remote.js';

serve({ backend: vulkan() });
