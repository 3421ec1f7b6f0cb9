import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import '../support/commands.js';
import './batching.bodies.js';
import './commands.bodies.js';
import './lists.bodies.js';
import './pipes.bodies.js';
import './windows.bodies.js';

serve({ backend: nullBackend() });
