import './stand-in.js';
import './worker.js';
