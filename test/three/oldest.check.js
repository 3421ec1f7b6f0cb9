import { testApps } from './apps.js';
import { OLDEST } from './site.js';

testApps(['/apps.js', '/targets.js', '/callbacks.js', '/changes.js', '/oldest.js'], OLDEST);
