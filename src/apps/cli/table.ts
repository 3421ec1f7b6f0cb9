/** Indented lines with aligned columns. The columns in `numeric` are aligned to the right. */
export function formatTable(rows: readonly (readonly string[])[], numeric: readonly number[] = []): string[] {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number) =>
    numeric.includes(column) ? cell.padStart(widthOf(column)) : cell.padEnd(widthOf(column));
  return rows.map((row) => `  ${row.map(pad).join('  ')}`.trimEnd());
}
