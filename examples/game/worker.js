// The entry of every other thread. It imports all that defines commands or passes.
import { serve } from 'renderpipe';
import 'renderpipe/overlay';
import './look.js';
import { backend } from './options.js';

serve({ backend });
