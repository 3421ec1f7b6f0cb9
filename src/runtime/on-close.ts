import { callForAll } from '../base/call-all.js';
import { requireGameThread } from '../base/context.js';
import { locals } from '../base/locals.js';

declare module '../base/locals.js' {
  interface Locals {
    closeListeners: Set<() => void>;
  }
}

/**
 * Calls `listener` once this runtime has closed, unless the returned function is called first. An object that can
 * outlive its runtime uses it to stop sending commands, which would go to the next one.
 */
export function onClose(listener: () => void): () => void {
  requireGameThread('onClose()');
  const { closeListeners } = locals;
  const entry = (): void => listener();
  closeListeners.add(entry);
  return () => void closeListeners.delete(entry);
}

export function announceClose(listeners: Set<() => void>): void {
  callForAll(listeners, (listener) => {
    listeners.delete(listener);
    listener();
  });
}
