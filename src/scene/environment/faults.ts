import { ModelFault } from '../../gltf/faults.js';

/** The longest side of a panorama, in pixels. docs/guides/environments.md lists the limits. */
export const MAX_SIDE = 16_384;

/** What is wrong with a panorama's file. The decoders give the cause, and `loadEnvironment` adds the file. */
export class PanoramaFault extends ModelFault {
  constructor(cause: string) {
    super('RP_BAD_IMAGE', cause);
  }
}

export const damaged = (cause: string): PanoramaFault =>
  new PanoramaFault(`${cause}. Save or copy it again.`);

export const cutShort = (): PanoramaFault => damaged('it is cut short');

export function checkLimit(what: string, amount: number, limit: number): void {
  if (amount <= limit) return;
  const [found, allowed] = [amount, limit].map((number) => number.toLocaleString('en'));
  throw new PanoramaFault(`${what} is ${found}, and the limit is ${allowed}. Scale the panorama down.`);
}

export function checkSize(width: number, height: number): void {
  if (width < 1 || height < 1) throw damaged(`its size is ${width} by ${height} pixels`);
  checkLimit('its longer side in pixels', Math.max(width, height), MAX_SIDE);
}
