export function counted(count: number, noun: string): string {
  // A process's first toLocaleString is slow.
  return `${count < 1000 ? count : count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
