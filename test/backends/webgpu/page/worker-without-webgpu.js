import './worker.js';

delete WorkerNavigator.prototype.gpu;
