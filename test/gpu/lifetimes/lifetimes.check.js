import { testApart } from './suite.js';

await testApart('processes');
await testApart('pressure');
