import { once } from 'node:events';
import { startCli } from '../cli/command.js';

/** Resolves to the viewer's URL. The server ends with the test. */
export async function serveViewer(folder, line) {
  const { child, done } = startCli(folder, `view --web ${line}`);
  const failed = done.then(({ stderr }) => Promise.reject(new Error(stderr)));
  const [text] = await Promise.race([once(child.stdout, 'data'), failed]);
  return new URL(text.match(/http\S+/)[0]);
}
