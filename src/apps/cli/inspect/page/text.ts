import type { Table } from '../report.js';
import type { PageData } from './data.js';
import { add, find } from './dom.js';

/** Fills in all of the page but its two charts: the title, the findings, the legend and the tables. */
export function showText({ title, report, kinds, note }: PageData): void {
  document.title = find('title').textContent = title;
  find('overview').textContent = report.overview.join('  ·  ');
  find('note').textContent = note;
  for (const verdict of report.verdicts) add(find('findings'), 'p', verdict);
  for (const warning of report.warnings) add(find('findings'), 'p', warning, 'warning');
  for (const { name, className } of kinds) add(find('legend'), 'span', name, className);
  for (const table of report.tables) showTable(table);
}

function showTable({ title, rows, numeric }: Table): void {
  const section = add(find('tables'), 'section');
  add(section, 'h2', title);
  const table = add(section, 'table');
  for (const cells of rows) {
    const row = add(table, 'tr');
    for (const [column, cell] of cells.entries())
      add(row, cells === rows[0] ? 'th' : 'td', cell, numeric.includes(column) ? 'number' : '');
  }
}
