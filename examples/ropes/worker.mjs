import { serve } from 'renderpipe';
import './commands.mjs';

serve();
