// It imports the back end and nothing else, so no other thread knows what the application declares.
import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';

serve({ backend: nullBackend() });
