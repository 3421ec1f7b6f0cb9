import { serve } from 'renderpipe';
import { vulkan } from 'renderpipe/vulkan';
import './programs.js';

serve({ backend: vulkan() });
