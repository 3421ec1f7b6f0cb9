import { testApps } from './apps.js';

testApps(['/apps.js', '/targets.js', '/callbacks.js', '/changes.js', '/newest.js']);
