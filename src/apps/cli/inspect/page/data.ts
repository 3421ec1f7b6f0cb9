// What `inspect` puts in its page as JSON, for the page's script to show.
import type { Frame } from '../frames.js';
import type { Report } from '../report.js';

/**
 * A span, kept short because a page has up to 300,000. `kind` indexes `kinds`, and `label` and `detail` index
 * `texts`.
 */
export type PackedBar = [beginMs: number, lengthMs: number, kind: number, label: number, detail: number];

export interface PageFrame extends Frame {
  readonly chain?: { readonly workMs: number; readonly chainMs: number; readonly parallelism: number };
  readonly heapLock?: { readonly locks: number; readonly waits: number };
}

export interface PageData {
  readonly title: string;
  readonly report: Report;
  /** A span is on the row below the one that it ran inside. Each row is sorted by time. */
  readonly threads: readonly { name: string; rows: PackedBar[][] }[];
  readonly texts: readonly string[];
  /** The entries of the legend. style.css has a colour for each class. */
  readonly kinds: readonly { name: string; className: string }[];
  readonly frames: readonly PageFrame[];
  /** Says so when spans were left out. */
  readonly note: string;
}
