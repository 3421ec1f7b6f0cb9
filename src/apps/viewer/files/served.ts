// The models and the panorama that the command line named.
import { loadEnvironment, loadModel } from '../../../scene/index.js';
import type { Sources } from '../contents.js';
import type { Manifest, ServedModel } from '../manifest.js';

function loadServed({ name, url, files }: ServedModel) {
  const urls = new Map(files);
  const folder = async (file: string) => {
    const fileUrl = urls.get(file);
    return fileUrl === undefined ? undefined : new Uint8Array(await (await fetch(fileUrl)).arrayBuffer());
  };
  // The model may ask for any name, since only the files that the server chose can be found.
  return loadModel(url, { name, folder, root: '/' });
}

export function servedSources({ models, panorama, root, entry }: Manifest): Sources {
  return {
    models: models.map((served) => ({
      label: served.name,
      path: served.path,
      entry,
      load: async () => ({ model: await loadServed(served), info: served.info, root }),
    })),
    panoramas: panorama
      ? [{ label: panorama.name, path: panorama.path, load: () => loadEnvironment(panorama.url) }]
      : [],
  };
}
