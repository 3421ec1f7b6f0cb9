import { serve } from 'renderpipe';
import { controlledBackend } from '../rhi/support/controlled-backend.js';
import '../rhi/support/commands.js';
import './graph.bodies.js';
import './tasks.bodies.js';

serve({ backend: controlledBackend });
