// The commands and tasks that only threads.test.js sends.
import * as rp from 'renderpipe';
import { note, roles, threadId } from '../support/shared-state.js';

const { t } = rp;

const named = { name: t.string };
const noteThreadId = ({ name }) => note(`${name} ${threadId}`);
const noteRoles = ({ name }) => note(`${name}: ${roles()}`);

export const NoteThreadId = rp.defineCommand({
  name: 'NoteThreadId',
  args: named,
  run: noteThreadId,
});

export const NoteThreadIdTask = rp.defineTask({
  name: 'NoteThreadIdTask',
  args: named,
  run: noteThreadId,
});

export const NoteRhiThreadId = rp.defineCommand({
  name: 'NoteRhiThreadId',
  run: () => rp.enqueueOnRhiThread(NoteThreadId, { name: 'rhi' }),
});

export const NoteRoles = rp.defineCommand({
  name: 'NoteRoles',
  args: named,
  run: noteRoles,
});

export const NoteRolesTask = rp.defineTask({
  name: 'NoteRolesTask',
  args: named,
  run: noteRoles,
});

export const NoteRhiRoles = rp.defineCommand({
  name: 'NoteRhiRoles',
  run: () => rp.enqueueOnRhiThread(NoteRoles, { name: 'rhi' }),
});

export const AskSetting = rp.defineCommand({
  name: 'AskSetting',
  args: named,
  returns: t.string,
  run: ({ name }) => String(rp.setting(name)),
});
