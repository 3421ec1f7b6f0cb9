import { testScenes } from './suite.js';
import { scenes } from './three/index.js';

testScenes('three', Object.keys(scenes), 240_000);
