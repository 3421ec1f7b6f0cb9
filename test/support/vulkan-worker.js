import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './kit.js';

serve({ backend: vulkan() });
