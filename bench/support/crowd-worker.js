import { serve } from 'renderpipe';
import 'renderpipe/scene';
import { backend } from './crowd-backend.js';

serve({ backend });
