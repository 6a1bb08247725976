import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { JOBS } from '../../src/surfaces/cli/jobs.ts';
import { COMMAND, PACKAGE_ROOT } from '../support/world.ts';

export const REFERENCE = join(PACKAGE_ROOT, 'docs/commands.md');
const MARK = '<!-- `npm run docs` writes the rest from --help. -->';

const helpOf = (...words: string[]) =>
  execFileSync(process.execPath, [COMMAND, ...words, '--help'], { encoding: 'utf8', env: {} });
const block = (text: string) => `\`\`\`text\n${text.trim()}\n\`\`\``;

/** The page as it should be: its own opening, the overview, then each command's help without what they all repeat. */
export async function referenceText() {
  const sections = Object.values(JOBS)
    .flatMap(Object.keys)
    .map((name) => {
      const shown = helpOf(name)
        .replace(/^ +(--json|--format)\b.*\n( {3}.*\n)*/gm, '')
        .replace(/^Options\n\n|^Compare\n[^$]*/gm, '');
      return `### ${name}\n\n${block(shown)}`;
    });
  return `${[readFileSync(REFERENCE, 'utf8').split(MARK)[0] + MARK, block(helpOf()), ...sections].join('\n\n')}\n`;
}
