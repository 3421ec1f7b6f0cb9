import { testApps } from './apps.js';
import { OLDEST } from './site.js';

testApps(['/apps.js', '/targets.js', '/callbacks.js', '/oldest.js'], OLDEST);
