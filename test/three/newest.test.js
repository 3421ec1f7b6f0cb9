import { testApps } from './apps.js';

testApps(['/apps.js', '/targets.js', '/callbacks.js', '/newest.js']);
