import { serve } from 'renderpipe';
import './actions.js';

serve();
