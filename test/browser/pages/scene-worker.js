import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';

serve({ backend: webgpu() });
