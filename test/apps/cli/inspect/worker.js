import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import '../../../support/commands.js';
import './chain.bodies.js';

serve({ backend: nullBackend() });
