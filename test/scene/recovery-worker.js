import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { vulkan } from 'renderpipe/vulkan';
import './recovery.bodies.js';

serve({ backend: vulkan() });
