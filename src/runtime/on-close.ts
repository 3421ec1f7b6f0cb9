import { requireGameThread } from '../base/context.js';

const listeners = new Set<() => void>();

/**
 * Calls `listener` once this runtime has closed, unless the returned function is called first. An object that can
 * outlive its runtime uses it to stop sending commands, which would go to the next one.
 */
export function onClose(listener: () => void): () => void {
  requireGameThread('onClose()');
  const entry = (): void => listener();
  listeners.add(entry);
  return () => void listeners.delete(entry);
}

/** One listener that throws must not keep the news from the others. */
export function announceClose(): void {
  const errors: unknown[] = [];
  for (const listener of listeners) {
    listeners.delete(listener);
    try {
      listener();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
