import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';

serve({ backend: nullBackend() });
