import { join } from 'node:path';
import { readIfPresent } from '../system/files.ts';
import { readTemplate } from '../system/package.ts';

const SKILL_NAMES = ['mailbox', 'mailbox-triage'];

/** In each template's front matter. A user who deletes it makes the skill their own. */
const OUR_MARK = 'installed-by: git-mailbox';

export interface Skill {
  name: string;
  path: string;
  template: string;
  state: 'current' | 'stale' | 'missing' | 'theirs';
}

export function skillsIn(folder: string): Skill[] {
  return SKILL_NAMES.map((name) => {
    const path = join(folder, name, 'SKILL.md');
    const template = readTemplate(`skills/${name}/SKILL.md`);
    return { name, path, template, state: stateOf(readIfPresent(path), template) };
  });
}

function stateOf(text: string | undefined, template: string): Skill['state'] {
  if (text === undefined) return 'missing';
  if (!text.includes(OUR_MARK)) return 'theirs';
  // Git may check a committed skill out with CRLF.
  return text.replaceAll('\r\n', '\n') === template ? 'current' : 'stale';
}
