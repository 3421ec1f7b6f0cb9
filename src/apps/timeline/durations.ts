/** To about two digits, for a label or a figure that keeps changing. */
export function roughDuration(ms: number): string {
  return `${ms < 0.95 ? ms.toFixed(2) : ms < 9.95 ? ms.toFixed(1) : Math.round(ms)} ms`;
}

/** For a tooltip. */
export function exactDuration(ms: number): string {
  return ms < 1 ? `${(ms * 1000).toFixed(1)} µs` : `${ms.toFixed(2)} ms`;
}
