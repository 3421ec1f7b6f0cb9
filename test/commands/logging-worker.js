import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import '../support/commands.js';
import './rhi-lists.bodies.js';

serve({ backend: nullBackend({ log: true }) });
