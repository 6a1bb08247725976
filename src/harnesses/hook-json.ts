/** The hook JSON that Claude Code, Codex and Gemini CLI have in common. */
import type { HookCall, HookMoment } from './harness.ts';

/** The `notification_type` values that mean a dialog is open, in Claude Code and Copilot CLI. */
export const NOTIFIED_DIALOGS: Record<string, HookMoment> = {
  permission_prompt: 'blocked',
  elicitation_dialog: 'blocked',
};

/** Invalid JSON is treated as an empty payload. */
export function parsePayload(bytes: Buffer): Record<string, unknown> {
  try {
    return { ...JSON.parse(bytes.toString().trimStart()) };
  } catch {
    return {};
  }
}

export function stringIn(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function lookUp(moments: Record<string, HookMoment>, name: unknown): HookMoment | undefined {
  return typeof name === 'string' && Object.hasOwn(moments, name) ? moments[name] : undefined;
}

export function hookCall(moment: HookMoment | undefined, payload: Record<string, unknown>): HookCall {
  return {
    // Ignore subagents: they report the parent's session id, but must not get its mail or change its state.
    moment: stringIn(payload.agent_id) ? undefined : moment,
    session: stringIn(payload.session_id),
    cwd: stringIn(payload.cwd),
    continued: payload.stop_hook_active === true,
  };
}

export function addedContext(event: string, text: string): object {
  return { hookSpecificOutput: { hookEventName: event, additionalContext: text } };
}

export function continuation(text: string): object {
  return { decision: 'block', reason: text };
}
