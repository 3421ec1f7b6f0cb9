import { basename } from 'node:path';
import { checkDistinct, checkWritable, writeWhole } from '../files.js';
import { analyse } from './analyse.js';
import { pageOf } from './page.js';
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
    checkDistinct('--html', pagePath, [path]);
    checkWritable('--html', pagePath);
  }
  const analysis = analyse(trace);
  const report = reportOn(analysis);
  if (pagePath !== undefined) writeWhole('--html', pagePath, pageOf(basename(path), trace, report));
  console.log(flags.json ? JSON.stringify(analysis, null, 2) : formatReport(report));
  if (pagePath !== undefined && !flags.json) console.log(`\nPage: ${pagePath}`);
}
