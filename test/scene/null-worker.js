import { serve } from 'renderpipe';
import { nullBackend } from 'renderpipe/null';
import 'renderpipe/scene';

serve({ backend: nullBackend() });
