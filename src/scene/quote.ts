/** A user's name, quoted so that it stays text on one line of a message. */
export function quote(name: string): string {
  return JSON.stringify(name);
}
