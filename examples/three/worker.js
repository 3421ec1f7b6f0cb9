import { serveRenderer } from 'renderpipe/three';
import { WebGLRenderer } from 'three';

serveRenderer({ create: (parameters) => new WebGLRenderer(parameters) });
