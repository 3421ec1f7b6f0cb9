import { serve } from 'renderpipe';
import { backend } from './commands.js';

serve({ backend });
