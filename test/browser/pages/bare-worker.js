import { serve } from 'renderpipe';

serve();
