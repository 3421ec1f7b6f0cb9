// `renderpipe render` for a catalogue: many files, each drawn by a studio here or by a queue's workers.
import { accessSync, constants, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { quote, RenderpipeError } from '../../../core.js';
import { causeOf, openDraft, unwritable } from '../files.js';
import type { GivenFlags } from '../flags.js';
import { STANDARD_STREAM } from '../formats.js';
import { beforeSignalEnds, isEnding } from '../signals.js';
import { readStandardInput, STANDARD_INPUT_NAME } from '../standard-streams.js';
import { note } from '../terminal.js';
import { type FoundModel, findModels } from './find-models.js';
import { failureOf, type Runner } from './job.js';
import { hasRuntimeFlags, localRunner } from './local-runner.js';
import { planCatalogue, type ReadInfo } from './plan.js';
import { Report } from './report.js';
import { badFlag, type Request, readRequest } from './request.js';

/** The machine that submits to a queue may have no device, so it has no studio. */
const readInfoHere: ReadInfo = async (models, report) => {
  const { readModelInfo } = await import('../../../gltf/index.js');
  for (const [index, { path, options }] of models.entries()) {
    const { name, root, entry } = options;
    report(
      index,
      await readModelInfo(path, { name, root, entry }).catch((error) => ({ error: failureOf(error) })),
    );
  }
};

async function openRunner({ flags }: Request): Promise<Runner & { readInfo?: ReadInfo }> {
  if (flags.queue === undefined) {
    const runner = localRunner(flags);
    // It starts while the run is planned, unless there may be nothing to draw.
    if (!flags.skipExisting) runner.start();
    return runner;
  }
  if (flags.limit) throw badFlag('--limit is for each worker to set. Give it to `renderpipe work`');
  if (flags.device !== undefined || hasRuntimeFlags(flags) || flags.backend !== 'vulkan')
    note('the workers choose their own device and runtime, so the flags for those do nothing here.');
  return (await import('../farm/submit.js')).openQueueRunner(flags.queue);
}

/** Every model would fail for it. */
function checkEnvironment(path: string | undefined): void {
  try {
    if (path !== undefined) accessSync(path, constants.R_OK);
  } catch {
    const problem = `--environment ${quote(path as string)} does not exist, or cannot be read. Check the path.`;
    throw new RenderpipeError('RP_FILE_UNREADABLE', problem);
  }
}

function makeFolder({ folder, template }: Request): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw unwritable('--output', template.text, causeOf(error));
  }
}

async function draw(models: readonly FoundModel[], request: Request): Promise<void> {
  const runner = await openRunner(request);
  let report: Report | undefined;
  beforeSignalEnds(() => {
    report?.stop();
    return runner.close();
  });
  try {
    const plan = await planCatalogue(models, request, runner.readInfo ?? readInfoHere);
    if (isEnding) return;
    const isDue = plan.pictures.some(({ existing }) => !existing);
    if (isDue && request.flags.queue === undefined) makeFolder(request);
    report = new Report(plan);
    const { due } = report;
    const jobs = due.map(({ job }) => job);
    if (isDue) await runner.run(jobs, (index, outcome) => report?.add(due[index], outcome));
  } finally {
    report?.stop();
    await runner.close();
  }
  if (!isEnding && !report?.print(request.flags.json === true)) process.exitCode = 1;
}

export async function renderCatalogue(paths: readonly string[], flags: GivenFlags): Promise<void> {
  if (paths.length === 0)
    throw badFlag('a catalogue needs models. Name their files, or with --each their folders');
  if (paths.length > 1 && !flags.each)
    throw badFlag('several models in one picture take a single run. To draw each of them alone, add --each');
  const request = readRequest(flags);
  checkEnvironment(flags.environment);
  if (!paths.includes(STANDARD_STREAM)) return draw(findModels(paths), request);

  if (paths.length > 1 || flags.queue !== undefined)
    throw badFlag('a model from standard input cannot be queued, or drawn with others. Save it to a file');
  const bytes = await readStandardInput(flags.limit?.fileBytes);
  // As a file, it is read once for all its pictures.
  const draft = openDraft(tmpdir());
  try {
    try {
      writeFileSync(draft.path, bytes);
    } catch (error) {
      throw unwritable('a temporary file in', tmpdir(), causeOf(error));
    }
    await draw([{ name: STANDARD_INPUT_NAME, path: draft.path, label: 'model' }], request);
  } finally {
    draft.discard();
  }
}
