import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { controlledBackend } from '../rhi/support/controlled-backend.js';

serve({ backend: controlledBackend });
