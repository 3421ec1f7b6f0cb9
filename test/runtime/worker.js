import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import '../support/commands.js';
import './close.bodies.js';
import './faults.bodies.js';
import './threads.bodies.js';

serve({ backend: nullBackend() });
