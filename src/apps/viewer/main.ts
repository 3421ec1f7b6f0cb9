// Starts the viewer with what the command line named.
import { loadModels, loadPanorama, planContents } from './contents.js';
import { servedSources } from './files/served.js';
import { MANIFEST_PATH, type Manifest } from './manifest.js';
import { messageOf, showStatus } from './messages.js';
import { Viewer } from './viewer.js';

try {
  const manifest: Manifest = await (await fetch(MANIFEST_PATH)).json();
  const sources = servedSources(manifest);
  const [models, panorama] = await Promise.all([
    loadModels(sources.models),
    loadPanorama(sources.panoramas[0]),
  ]);
  const contents = { models, panorama, flags: manifest.flags };
  new Viewer(sources, contents, await planContents(contents), manifest.settings);
} catch (error) {
  showStatus(messageOf(error));
}
