// `renderpipe inspect`: reads a trace, analyses it, and reports in the terminal and in a page.
import { basename } from 'node:path';
import { printable } from '../../../index.js';
import { checkNoClash } from '../clashes.js';
import { checkWritable, writeWhole } from '../files.js';
import { print, printJson } from '../terminal.js';
import { analyse } from './analyse.js';
import { htmlOf } from './html.js';
import { pageDataOf } from './page-data.js';
import { readTrace } from './read.js';
import { formatReport, reportOn } from './report.js';

export interface InspectFlags {
  /** True when the flag came with no name. */
  readonly html?: string | true;
  readonly json?: true;
}

export function inspect(path: string, flags: InspectFlags): void {
  const pagePath = flags.html === true ? `${path.replace(/\.json$/i, '')}.html` : flags.html;
  const trace = readTrace(path);
  if (pagePath !== undefined) {
    checkNoClash([path], [{ flag: '--html', path: pagePath }]);
    checkWritable('--html', pagePath);
  }
  const analysis = analyse(trace);
  if (pagePath !== undefined)
    writeWhole('--html', pagePath, htmlOf(pageDataOf(basename(path), trace, analysis)));
  if (flags.json) printJson(analysis);
  else print(formatReport(reportOn(analysis)));
  if (pagePath !== undefined && !flags.json) print(`\nPage: ${printable(pagePath)}`);
}
