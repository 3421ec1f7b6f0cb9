import { serve } from 'renderpipe';
import { controlledBackend } from './controlled-backend.js';
import './remote.js';

serve({ backend: controlledBackend });
