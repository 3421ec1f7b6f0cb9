import bindingRules from './binding-rules.js';
import bindings from './bindings.js';
import buffers from './buffers.js';
import copies from './copies.js';
import copyRules from './copy-rules.js';
import devices from './devices.js';
import drawRules from './draw-rules.js';
import drawing from './drawing.js';
import encoderRules from './encoder-rules.js';
import errors from './errors.js';
import featureRules from './feature-rules.js';
import indirect from './indirect.js';
import language from './language.js';
import passes from './passes.js';
import pipelineRules from './pipeline-rules.js';
import resourceRules from './resource-rules.js';

export const CASES = [
  buffers,
  copies,
  bindings,
  drawing,
  passes,
  errors,
  devices,
  featureRules,
  resourceRules,
  copyRules,
  bindingRules,
  pipelineRules,
  encoderRules,
  drawRules,
  indirect,
  language,
].flat(2);

// A child process finds a case by its name.
if (new Set(CASES.map(({ name }) => name)).size < CASES.length) throw new Error('Two cases have one name.');
