// One quick scene. The checks beside this file run the rest.
import { testScenes } from './suite.js';

testScenes('three', ['first-frames'], 50_000);
