import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { webgpu } from 'renderpipe/webgpu';
import { watchDevices } from '../programs.js';
import './commands.js';

watchDevices(GPUAdapter);
serve({ backend: webgpu() });
