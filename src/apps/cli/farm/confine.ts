// Turns the paths of a job into real paths under a worker's root, or refuses the job.
import { lstatSync, realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { quote, RenderpipeError } from '../../../core.js';
import type { Job } from '../catalogue/job.js';
import { formatOf, KNOWN_EXTENSIONS } from '../formats.js';

export interface Root {
  /** With no link in it. */
  readonly path: string;
  /** The paths by which other machines know it. */
  readonly aliases: readonly string[];
}

export function openRoot(folder: string, aliases: readonly string[] = []): Root {
  return {
    path: realpathSync.native(folder),
    // An alias may be in the spelling of Windows, whatever system this is.
    aliases: aliases.map((alias) => alias.replaceAll('\\', '/').replace(/\/*$/, '/')),
  };
}

function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** The real path of what exists, and then the rest. Undefined for a link to nothing, or what cannot be looked at. */
export function follow(path: string): string | undefined {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  } catch {
    return undefined;
  }
  const folder = dirname(path) === path ? undefined : follow(dirname(path));
  return folder && join(folder, basename(path));
}

/** This machine's spelling. A submitter resolves every `..`, whose meaning would depend on the links before it. */
function localPath(path: string, root: Root): string | undefined {
  const alias = root.aliases.find((each) => `${path}/`.startsWith(each));
  const local = alias === undefined ? path : root.path + sep + path.slice(alias.length);
  return isAbsolute(local) && !local.split(sep === '/' ? '/' : /[\\/]/).includes('..')
    ? resolve(local)
    : undefined;
}

/** The job as this machine may do it. Its model can read nothing outside the root either. */
export function confine({ model, output, options }: Job, root: Root): Job {
  function inside(what: string, path: string, local = localPath(path, root)): string {
    const real = local && follow(local);
    if (real && contains(root.path, real)) return real;
    throw new RenderpipeError(
      'RP_JOB_REFUSED',
      `${what} ${quote(path)} does not lead to a place under ${quote(root.path)}, the --root of the worker on ` +
        `${quote(hostname())}. If that machine has the files at another path, give the worker --alias.`,
    );
  }

  /** A link to a model keeps its own folder, where the loader looks for the files that it names. */
  function confineModel(): string {
    inside('the model', model);
    const local = localPath(model, root) as string;
    return join(inside('the model', model, dirname(local)), basename(local));
  }

  /** A submitter may let its models read more than this worker does. */
  function confineFolder(folder: string): string {
    const local = localPath(folder, root);
    const holdsAlias = root.aliases.some((alias) => alias.startsWith(folder.replace(/\/*$/, '/')));
    const real = local && follow(local);
    return holdsAlias || (real && contains(real, root.path)) ? root.path : inside('the folder', folder);
  }

  const confined = { model: confineModel(), output: inside('the output', output) };
  const format = formatOf(output);
  if (!format || !formatOf(confined.output)) {
    throw new RenderpipeError(
      'RP_JOB_REFUSED',
      `the output ${quote(output)} is not a picture. Its name, and that of a file that it links to, must end in ${KNOWN_EXTENSIONS.join(', ')}.`,
    );
  }
  return {
    ...confined,
    options: {
      ...options,
      format,
      environment: options.environment && inside('the environment', options.environment),
      root: options.root && confineFolder(options.root),
    },
  };
}
