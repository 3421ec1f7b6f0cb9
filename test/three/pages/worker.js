import { serveRenderer } from 'renderpipe/three';
import { WebGLRenderer } from 'three';
import { hooks } from './hooks.js';

serveRenderer({ create: (parameters) => new WebGLRenderer(parameters), ...hooks });
