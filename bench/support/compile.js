import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { load } from 'koffi';

/** Compiles the file at a URL as a shared library, and loads it. */
export function compile(compiler, source, flags) {
  const folder = mkdtempSync(join(tmpdir(), 'renderpipe-bench-'));
  const library = join(folder, 'peer.so');
  try {
    execFileSync(compiler, [...flags, '-fPIC', '-shared', '-o', library, fileURLToPath(source)]);
    return load(library);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
