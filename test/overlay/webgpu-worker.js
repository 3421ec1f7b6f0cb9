import { serve } from 'renderpipe';
import 'renderpipe/overlay';
import { webgpu } from 'renderpipe/webgpu';

serve({ backend: webgpu() });
