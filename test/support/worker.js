import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import './commands.js';

serve({ backend: nullBackend() });
