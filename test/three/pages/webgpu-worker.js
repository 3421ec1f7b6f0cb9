import { serveRenderer } from 'renderpipe/three';
import { WebGPURenderer } from 'three/webgpu';
import { withNodes } from './nodes.js';

serveRenderer({ create: (parameters) => new WebGPURenderer(parameters), materials: { nodes: withNodes } });
