/** Extracts the files that a tool is about to edit from the pre-tool hook's payload. */
import type { EditCall } from './harness.ts';
import { stringIn } from './hook-json.ts';

const PATH_FIELDS = ['file_path', 'notebook_path', 'path'];
/** Context lines in a patch start with a space, so an indented header counts only outside an `Update File` section. */
const PATCH_HEADER = /^([ \t]*)\*\*\* (Add File|Update File|Delete File|Move to): (.+)/gm;

function pathsInPatch(patch: string): string[] {
  let isUpdating = false;
  return [...patch.matchAll(PATCH_HEADER)].flatMap(([, indent, action, path = '']) => {
    if (indent && isUpdating) return [];
    isUpdating = action === 'Update File' || action === 'Move to';
    return path.trim();
  });
}

export function editCall(payload: Record<string, unknown>): EditCall {
  const input: Record<string, unknown> = Object(payload.tool_input);
  return {
    paths: [
      ...PATH_FIELDS.flatMap((field) => stringIn(input[field]) ?? []),
      ...pathsInPatch(stringIn(input.command) ?? ''),
    ],
    session: stringIn(payload.session_id),
    subagent: stringIn(payload.agent_id),
    cwd: stringIn(payload.cwd),
  };
}

export function permissionDenied(text: string): object {
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: text },
  };
}
