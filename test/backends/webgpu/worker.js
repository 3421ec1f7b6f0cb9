import { serve } from 'renderpipe';
import { webgpu } from 'renderpipe/webgpu';
import { globals } from 'webgpu';
import { watchDevices } from './programs.js';

watchDevices(globals.GPUAdapter);
serve({ backend: webgpu() });
