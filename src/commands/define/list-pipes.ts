import { declaredPipes, type Pipe } from './pipe.js';

/**
 * The pipes that the modules imported so far have declared, the scene's included. Needs no runtime.
 *
 * @example
 * for (const pipe of listPipes()) pipe.enabled = pipe.name !== 'Groom';
 */
export function listPipes(): Pipe[] {
  return [...declaredPipes];
}
