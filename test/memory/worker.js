import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import '../support/commands.js';
import './memory.bodies.js';

serve({ backend: nullBackend() });
