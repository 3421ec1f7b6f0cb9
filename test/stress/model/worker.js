import { serve } from 'renderpipe';
import { backend } from './actions.js';

serve({ backend });
