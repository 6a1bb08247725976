/** Skills, plugins and policies: whole files that are copied from templates/. */
import { join } from 'node:path';
import type { Location } from '../harnesses/locate.ts';
import type { Addition } from '../harnesses/settings.ts';
import { readIfPresent } from '../system/files.ts';
import { readTemplate } from '../system/package.ts';

const SKILL_NAMES = ['mailbox', 'mailbox-triage'];

/** At the top of each template. If the user deletes it, we stop updating or removing the file. */
const OUR_MARK = 'installed-by: git-mailbox';
/** In templates/plugins/mailbox-hook.mjs. */
const PROGRAM_PLACEHOLDER = "['mailbox']";

export interface CopiedFile extends Location {
  /** Such as "mailbox skill". */
  name: string;
  text: string;
}

export function skillsIn({ path, base }: Location): CopiedFile[] {
  return SKILL_NAMES.map((name) => ({
    name: `${name} skill`,
    path: join(path, name, 'SKILL.md'),
    base,
    text: readTemplate(`skills/${name}/SKILL.md`),
  }));
}

/** `program` is the argv that starts `mailbox`. */
export function additionAt(location: Location, { name, template }: Addition, program: string[]): CopiedFile {
  const text = readTemplate(template).replace(PROGRAM_PLACEHOLDER, () => JSON.stringify(program));
  return { name, ...location, text };
}

function stateOf({ path, text }: CopiedFile): 'current' | 'stale' | 'missing' | 'theirs' {
  const present = readIfPresent(path);
  if (present === undefined) return 'missing';
  if (!present.includes(OUR_MARK)) return 'theirs';
  // Git may check a committed file out with CRLF.
  return present.replaceAll('\r\n', '\n') === text ? 'current' : 'stale';
}

export const isOurs = (file: CopiedFile): boolean => ['current', 'stale'].includes(stateOf(file));
export const isOutdated = (file: CopiedFile): boolean => ['missing', 'stale'].includes(stateOf(file));
