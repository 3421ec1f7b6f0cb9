import { serve } from 'renderpipe';
import { windowBackend } from 'renderpipe/window';
import './paint.js';

serve({ backend: windowBackend() });
