// Plays other browsers in Chromium.
import './worker.js';
import { limitMemory } from './phone.js';

// Safari has no such attribute.
delete GPUDevice.prototype.onuncapturederror;

const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = async function (descriptor) {
  globalThis.lastDevice = await requestDevice.call(this, descriptor);
  return globalThis.lastDevice;
};

// Firefox notices finished work when it handles a submit. Its other chance, a slow timer, is left out here.
const unnoticed = [];
const { submit } = GPUQueue.prototype;
GPUQueue.prototype.submit = function (commandBuffers) {
  globalThis.submits = (globalThis.submits ?? 0) + 1;
  submit.call(this, commandBuffers);
  for (const resolve of unnoticed.splice(0)) resolve();
};
for (const [{ prototype }, name] of [
  [GPUQueue, 'onSubmittedWorkDone'],
  [GPUBuffer, 'mapAsync'],
]) {
  const method = prototype[name];
  prototype[name] = async function (...args) {
    await method.apply(this, args);
    await new Promise((resolve) => unnoticed.push(resolve));
  };
}

// The page has taken all that there was.
limitMemory(0);
