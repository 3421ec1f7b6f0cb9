import { serve } from 'renderpipe';
import 'renderpipe/overlay';
import { vulkan } from 'renderpipe/vulkan';

serve({ backend: vulkan() });
