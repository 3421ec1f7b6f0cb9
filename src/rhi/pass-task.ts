// Pass tasks: whole passes that workers record, each into an RHI list of its own.

import { quote, RenderpipeError } from '../base/errors.js';
import { KnownKeys } from '../base/keys.js';
import type { Fields, Input, Output } from '../schema/type.js';
import { t } from '../schema/types.js';
import { checkSpec, defineTask, launch, requireBody, TASK_RULES } from '../tasks/define.js';
import { computePassKeys, labelKeys } from './descriptor-keys.js';
import type { PassDescription } from './driver/descriptions.js';
import type { PassKinds, PassTask, RhiList } from './lists.js';
import { passCodec } from './pass-codec.js';
import { describePass, passName } from './record/attachments.js';
import { finisherArgs, launchRecorder } from './record/launch-recorder.js';
import { createListRow, ListKind, listRowOf, markFinished, statusOf } from './record/list-row.js';
import { recordList } from './record/record-list.js';
import type { Recorder } from './record/recorder.js';
import { RenderPass } from './record/render-pass.js';
import { dropHolds, lookUp } from './resources/lifetime.js';

const KINDS = ['render', 'compute', 'copy'] as const;

const specKeys = new KnownKeys<Parameters<typeof definePassTask>[0]>({ ...TASK_RULES, kind: KINDS });
const launchKeys = {
  compute: new KnownKeys<PassKinds['compute']['descriptor']>(
    { ...computePassKeys.rules, async: 'flag' },
    computePassKeys.unsupported,
  ),
  copy: labelKeys,
};

/**
 * Declares a task that records one whole pass on a worker. Like any task, it is declared in a module that every thread
 * imports. The pass is begun before `run` and ended after it.
 *
 * @example
 * const drawShadows = definePassTask({
 *   name: 'DrawShadows',
 *   kind: 'render',
 *   args: { pipeline: t.renderPipeline },
 *   run(pass, { pipeline }) {
 *     pass.setPipeline(pipeline);
 *     pass.draw(36);
 *   },
 * });
 *
 * immediate.launchPass(drawShadows, { pipeline }, { depthStencilAttachment: { texture, depthClearValue: 1 } });
 */
export function definePassTask<
  Kind extends keyof PassKinds,
  const F extends Fields = Record<never, never>,
>(spec: {
  name: string;
  kind: Kind;
  args?: F;
  run(pass: PassKinds[Kind]['encoder'], args: Output<F>): void;
}): PassTask<Kind, Input<F>> {
  checkSpec(specKeys, spec, 'pass task');
  const { name, kind, run } = spec;
  requireBody(run, `pass task ${quote(name)}`);
  if (!KINDS.includes(kind))
    throw new RenderpipeError(
      'RP_BAD_DEFINITION',
      `pass task ${quote(name)} is of no known kind. Use one of ${KINDS.join(', ')}.`,
    );
  const task = defineTask({
    name,
    // Only a render pass has a description.
    args: {
      args: t.struct<Fields>(spec.args ?? {}),
      list: t.i32,
      label: t.string,
      optional: t.bool,
      pass: t.optional(passCodec.type),
    },
    run({ args, list, label, optional, pass }) {
      const record = (recorder: RhiList) => {
        if (kind === 'copy') return run(recorder, args as Output<F>);
        const encoder =
          pass === undefined
            ? recorder.beginComputePass({ label, optional })
            : resumePass(recorder as Recorder, pass);
        run(encoder, args as Output<F>);
        encoder.end();
      };
      recordList(list, kind !== 'compute', record, false);
    },
  });
  return {
    name,
    kind,
    launch(args, descriptor) {
      const { label = name, async, optional = false } = descriptor as PassKinds['compute']['descriptor'];
      if (kind !== 'render')
        launchKeys[kind as 'compute' | 'copy'].check(
          descriptor,
          passName(String(label)),
          'RP_BAD_DESCRIPTOR',
        );
      const pass = kind === 'render' ? describePass(descriptor) : undefined;
      const list = createListRow(
        kind === 'compute' && async ? ListKind.compute : ListKind.ordinary,
        String(label),
      );
      const launchTask = () =>
        launch(task, { args, list, label: String(label), optional, pass } as never, {
          nested: true,
          priority: 'high',
        });
      return [list, launchRecorder(list, launchTask, finishPass)];
    },
  };
}

/** Begins a pass that another thread described. Its attachments are checked again, since one may have been deleted. */
function resumePass({ writer }: Recorder, pass: PassDescription): RenderPass {
  for (const color of pass.colors) {
    if (color) lookUp(color.texture);
    if (color?.resolve) lookUp(color.resolve.texture);
  }
  if (pass.depthStencil) lookUp(pass.depthStencil.texture);
  if (pass.occlusionQuerySet !== 0) lookUp(pass.occlusionQuerySet);
  const encoder = new RenderPass(writer, pass);
  writer.pass = encoder;
  return encoder;
}

/** The task finishes its own list. This one does so if that task could not even start. */
const finishPass = defineTask({
  name: 'RHI finish pass',
  args: finisherArgs,
  run({ list }) {
    if (statusOf(list) === 'recording') markFinished(listRowOf(list));
    dropHolds(1);
  },
});
