/** The text of a git hook. Our part is one marked block, straight after the first line. */
import { readTemplate } from '../system/package.ts';
import { LAUNCHER } from '../system/user-folders.ts';

export const HOOK_NAMES = ['post-merge', 'post-rewrite'] as const;
export type HookName = (typeof HOOK_NAMES)[number];

export const EMPTY_SCRIPT = '#!/bin/sh\n';

const BLOCK = /^# >>> git-mailbox.*\n[\s\S]*?^# <<< git-mailbox\n/m;
const CLONE_LINE = /^# Used by (".*")\n/gm;
const SHELL_SCRIPT = /^#! ?\S*\/(?:env +(?:-S +)?)?(?:ba|da|k|z)?sh(?: [^\n]*)?\n./s;

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

function fill(template: string, values: Record<string, string>): string {
  return readTemplate(`hooks/${template}`).replace(/\{\{(\w+)\}\}/g, (_, name) => shellQuote(values[name] ?? ''));
}

export function blockFor(hook: HookName): string {
  return fill(hook, { launcher: LAUNCHER }).slice(EMPTY_SCRIPT.length);
}

/** The script lines that run the user's original hook after we have moved it aside. */
export function runPrevious(hook: HookName): string {
  return fill('run-previous', { hook });
}

/** A line to paste into a tracked hook. It does nothing in a clone with no mailbox. */
export function snippetFor(hook: HookName): string {
  const unlessAmend = hook === 'post-rewrite' ? '[ "$1" != amend ] && ' : '';
  const hasMailbox = '[ -f "$(git rev-parse --git-common-dir)/mailbox/clone.json" ]';
  return `(${unlessAmend}${hasMailbox} && mailbox sync --quiet &) </dev/null >/dev/null 2>&1`;
}

export function isShellScript(text: string): boolean {
  return SHELL_SCRIPT.test(text);
}

export function hasBlock(text: string): boolean {
  return BLOCK.test(text);
}

export function withoutBlock(text: string): string {
  return text.replace(BLOCK, '');
}

/** Replaces our block, or inserts it after the shebang, where the script's own `exit` or `exec` cannot skip it. */
export function withBlock(text: string, block: string): string {
  return hasBlock(text) ? text.replace(BLOCK, () => block) : text.replace('\n', () => `\n${block}`);
}

/** The clones listed in our block. Only a hook in a shared folder has this list. */
export function clonesIn(text: string): string[] {
  return [...(BLOCK.exec(text)?.[0] ?? '').matchAll(CLONE_LINE)].map(([, quoted = '']) => JSON.parse(quoted));
}

export function withClones(text: string, clones: string[]): string {
  const lines = clones.map((clone) => `# Used by ${JSON.stringify(clone)}\n`).join('');
  return text.replace(BLOCK, (block) => block.replace(CLONE_LINE, '').replace('\n', () => `\n${lines}`));
}
