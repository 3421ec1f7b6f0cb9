// The worker file of the renderers that the Vite plugin makes.
import { WebGLRenderer } from 'three';
import { serveRenderer } from '../thread/serve.js';

serveRenderer({ create: (parameters) => new WebGLRenderer(parameters) });
