import { serve } from 'renderpipe';
import './commands.js';

serve();
