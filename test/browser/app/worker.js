import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';
import './commands.js';

serve({ backend: webgpu() });
