import { expect, test } from 'vitest';
import { HARNESSES } from '../../src/harnesses/all.ts';

test.each([
  ['claude', 'SessionStart', { source: 'compact' }, 'start'],
  ['claude', 'Notification', { notification_type: 'idle_prompt' }, 'idle'],
  ['claude', 'Notification', { notification_type: 'permission_prompt' }, 'blocked'],
  ['claude', 'Notification', { notification_type: 'auth_success' }, undefined],
  ['claude', 'Rewake', { hook_event_name: 'Stop' }, 'rewake'],
  ['claude', 'PermissionRequest', { agent_id: 'a1' }, undefined],
  ['claude', 'Rewake', { cursor_version: '3.20' }, undefined],
  ['claude', 'PostToolUse', {}, undefined],
  ['claude', 'constructor', {}, undefined],
  ['codex', 'Interrupt', {}, 'idle'],
  ['codex', 'Rewake', {}, undefined],
  ['gemini', 'Notification', { notification_type: 'ToolPermission' }, 'blocked'],
  ['cursor', 'stop', { status: 'completed' }, 'turn-end'],
  ['cursor', 'stop', { status: 'aborted' }, 'idle'],
] as const)('%s: %s with %j is %s', (name, event, payload, moment) => {
  expect(HARNESSES[name].hooks?.read(event, payload).moment).toBe(moment);
});

test('a call gives its session and folder, and whether a hook continued the turn', () => {
  const call = { moment: 'turn-end', session: 's1', cwd: '/project', continued: true };
  expect(HARNESSES.codex.hooks?.read('Stop', { session_id: 's1', cwd: '/project', stop_hook_active: true })).toEqual(
    call,
  );
  expect(
    HARNESSES.cursor.hooks?.read('stop', { conversation_id: 's1', workspace_roots: ['/project'], loop_count: 1 }),
  ).toEqual(call);
  expect(HARNESSES.gemini.hooks?.read('AfterAgent', { session_id: 7, cwd: null })).toEqual({
    moment: 'turn-end',
    continued: false,
  });
});

test.each([
  ['claude', 'Stop', { hookSpecificOutput: { hookEventName: 'Stop', additionalContext: 'mail' } }],
  ['codex', 'Stop', { decision: 'block', reason: 'mail' }],
  ['gemini', 'BeforeAgent', { hookSpecificOutput: { hookEventName: 'BeforeAgent', additionalContext: 'mail' } }],
  ['gemini', 'AfterAgent', { decision: 'block', reason: 'mail' }],
  ['cursor', 'beforeSubmitPrompt', { continue: true, additional_context: 'mail' }],
  ['cursor', 'stop', { followup_message: 'mail' }],
] as const)('%s is answered at %s in its own JSON', (name, event, json) => {
  expect(HARNESSES[name].hooks?.answer(event, 'mail')).toEqual(json);
});
