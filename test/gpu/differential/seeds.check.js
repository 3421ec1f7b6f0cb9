import { testAgainstDawn } from './harness/suite.js';

testAgainstDawn([], 31, 430);
