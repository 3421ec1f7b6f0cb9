import { testTogether } from './suite.js';

await testTogether('ordering');
await testTogether('collection');
await testTogether('devices');
