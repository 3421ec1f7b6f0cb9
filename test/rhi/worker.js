import { serve } from 'renderpipe';
import { controlledBackend } from './support/controlled-backend.js';
import './support/commands.js';
import './failures.bodies.js';
import './hazards.bodies.js';
import './lifetimes.bodies.js';
import './lists.bodies.js';
import './optional.bodies.js';
import './parallel.bodies.js';
import './releases.bodies.js';

serve({ backend: controlledBackend });
