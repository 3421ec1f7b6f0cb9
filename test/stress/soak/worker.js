import { serve } from 'renderpipe';
import './traffic.js';

serve();
