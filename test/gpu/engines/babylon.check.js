import { scenes } from './babylon/index.js';
import { testScenes } from './suite.js';

testScenes('babylon', Object.keys(scenes), 240_000);
