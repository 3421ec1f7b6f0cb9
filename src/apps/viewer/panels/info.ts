// What `renderpipe info` says of the models that are shown.
import { printable } from '../../../index.js';
import type { ModelInfo } from '../../../scene/index.js';
import { summaryOf } from '../../model-summary.js';
import type { Contents } from '../contents.js';
import { create, element, setText } from '../dom.js';

/** Longer lists start folded. */
const MOST_ROWS_UNFOLDED = 12;

let shown: Contents['models'] | undefined;

const tableOf = (rows: readonly string[][], className = '') =>
  create(
    'table',
    { className },
    ...rows.map((cells) => create('tr', {}, ...cells.map((text) => create('td', {}, text)))),
  );

function describe(info: ModelInfo): HTMLElement {
  const { facts, sections } = summaryOf(info);
  const lists = sections.map(({ heading, count, rows }) => {
    const isWarnings = heading === 'Warnings';
    return create(
      'details',
      { open: isWarnings || count <= MOST_ROWS_UNFOLDED, className: isWarnings ? 'warnings' : '' },
      create('summary', {}, `${heading} (${count})`),
      tableOf(rows),
      count > rows.length ? `and ${count - rows.length} more` : '',
    );
  });
  const warnings = lists.filter(({ className }) => className === 'warnings');
  const others = lists.filter((list) => !warnings.includes(list));
  return create(
    'article',
    {},
    create('h2', {}, printable(info.name)),
    ...warnings,
    tableOf(facts, 'facts'),
    ...others,
  );
}

export function showInfo(models: Contents['models']): void {
  if (models === shown) return;
  shown = models;
  const warnings = models.reduce((count, { info }) => count + info.warnings.length, 0);
  setText('warning-count', warnings === 0 ? '' : String(warnings));
  element('no-info').hidden = models.length > 0;
  element('info').replaceChildren(...models.map(({ info }) => describe(info)));
}
