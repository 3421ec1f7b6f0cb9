import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import './kit.js';

serve({ backend: nullBackend({ log: true }) });
