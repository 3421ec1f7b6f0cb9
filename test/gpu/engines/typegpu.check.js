import { testScenes } from './suite.js';
import { scenes } from './typegpu/index.js';

testScenes('typegpu', Object.keys(scenes), 240_000);
