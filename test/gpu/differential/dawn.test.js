import { CASES } from './cases/index.js';
import { testAgainstDawn } from './harness/suite.js';

testAgainstDawn(CASES, 1, 30);
