// What a catalogue prints: progress and problems on standard error as they come, and a count or JSON at the end.
import { printable, quote } from '../../../core.js';
import { counted } from '../../counted.js';
import { messageInTermsOfFlags } from '../messages.js';
import { type Progress, startProgress } from '../progress.js';
import { note, print, printJson, printToStderr, warn } from '../terminal.js';
import type { Failure, Outcome } from './job.js';
import type { Plan, PlannedModel, PlannedPicture } from './plan.js';

/** Puts the model's name after the code, unless the message has it already. */
function naming({ name }: PlannedModel, message: string): string {
  if (message.includes(quote(name))) return message;
  return message.replace(/^(RP_\w+: )?/, (code) => `${code}${quote(name)}: `);
}

export class Report {
  /** The pictures that are to be drawn. */
  readonly due: readonly PlannedPicture[];
  readonly #plan: Plan;
  readonly #outcomes = new Map<PlannedPicture, Outcome>();
  /** By their messages, so that each is told once however many pictures it concerns. */
  readonly #failures = new Map<string, Failure & { model: string }>();
  readonly #warnings = new Map<string, { model: string; message: string }>();
  readonly #bar: Progress;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.due = plan.pictures.filter(({ existing }) => !existing);
    for (const model of plan.models) {
      if (model.tagged)
        note(`${quote(model.name)} shares its name, so its pictures go by ${quote(model.tagged)}.`);
      for (const warning of model.warnings) this.#warn(model, warning);
      if (model.failure) this.#fail(model, model.failure);
    }
    const stale = new Set(
      plan.pictures.flatMap(({ existing, model }) => (existing === 'stale' ? model : [])),
    );
    for (const { name } of stale)
      note(`${quote(name)} is newer than pictures of it that were kept. Delete those to draw them again.`);
    this.#bar = startProgress(this.due.length, 'pictures');
  }

  add(picture: PlannedPicture, outcome: Outcome): void {
    this.#outcomes.set(picture, outcome);
    if ('error' in outcome) this.#fail(picture.model, outcome.error);
    else {
      for (const warning of outcome.warnings) this.#warn(picture.model, warning);
      if (!process.stderr.isTTY)
        printToStderr(`[${this.#outcomes.size}/${this.due.length}] ${printable(picture.name)}`);
    }
    this.#bar.update(this.#outcomes.size);
  }

  stop(): void {
    this.#bar.stop();
  }

  /** Says whether all went well. */
  print(asJson: boolean): boolean {
    const pictures = this.#plan.pictures.map((picture) => this.#describe(picture));
    const [drawn, skipped] = ['drawn', 'skipped'].map(
      (kind) => pictures.filter(({ status }) => status === kind).length,
    );
    const failures = [...this.#failures.values()];
    const models = this.#plan.models.length;
    const failedModels = new Set(failures.map(({ model }) => model)).size;
    const ms = performance.now();
    if (asJson) {
      const warnings = [...this.#warnings.values()];
      printJson({ models, failedModels, drawn, skipped, ms, pictures, failures, warnings });
    } else {
      const counts = [
        `Drew ${counted(drawn, 'picture')} in ${(ms / 1000).toFixed(1)} s`,
        ...(skipped > 0 ? [`kept ${skipped.toLocaleString('en')} from before`] : []),
      ];
      const verdict =
        failedModels > 0
          ? `${failedModels.toLocaleString('en')} of ${counted(models, 'model')} failed`
          : `${counted(models, 'model')}, and none failed`;
      print(`${counts.join(', and ')}. ${verdict}.`);
    }
    return failedModels === 0;
  }

  #describe(picture: PlannedPicture) {
    const { job, variant, angle } = picture;
    const facts = { model: job.model, variant, angle, frame: job.options.frame ?? null, output: job.output };
    const outcome = this.#outcomes.get(picture);
    if (!outcome) return { ...facts, status: 'skipped' };
    if ('error' in outcome)
      return { ...facts, status: 'failed', error: this.#explain(picture.model, outcome.error) };
    return { ...facts, status: 'drawn', device: outcome.device };
  }

  #explain(model: PlannedModel, { code, message }: Failure): Failure {
    const text = naming(model, messageInTermsOfFlags(message));
    return { code: code && text.slice(0, text.indexOf(':')), message: text };
  }

  #fail(model: PlannedModel, error: Failure): void {
    const failure = this.#explain(model, error);
    if (this.#failures.has(failure.message)) return;
    this.#failures.set(failure.message, { model: model.path, ...failure });
    printToStderr(failure.message);
  }

  #warn(model: PlannedModel, warning: string): void {
    const message = naming(model, messageInTermsOfFlags(warning));
    if (this.#warnings.has(message)) return;
    this.#warnings.set(message, { model: model.path, message });
    warn(message);
  }
}
