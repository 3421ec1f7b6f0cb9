import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';

serve({ backend: vulkan() });
