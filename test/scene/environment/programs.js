import { Session } from 'node:inspector';

/** Prints the package's modules that have been loaded: a line before the panorama is, and a line after. */
export async function listModules(path) {
  const urls = [];
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { url } }) => urls.push(url.split('/dist/')[1] ?? ''));
  const { loadEnvironment } = await import('renderpipe/scene');
  session.post('Debugger.enable');
  console.log(urls.join(' '));
  await loadEnvironment(path);
  console.log(urls.join(' '));
}
