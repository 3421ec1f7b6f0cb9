// Gives a run one folder, `inject('runFolder')`, for what several test files need and only the first should make.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-run-'));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  project.provide('runFolder', folder);
  project.onTestsRerun(() => {
    remove();
    mkdirSync(folder);
  });
  return remove;
}
