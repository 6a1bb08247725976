// Rewords errors and warnings, which are written for the command line, for the page, which has no flags.
import type { Fields } from '../../mail/input.ts';
import { sentencesOf } from '../../output/said.ts';
import { reword } from '../../output/way-out.ts';
import { withoutCredentials } from '../../sync/urls.ts';

const LABELS = new Map(
  Object.entries({ to: 'an address', since: 'From', until: 'To', body: 'The message', attachments: 'Attach' }),
);
const COMMAND_WITH_A_FLAG = /`(?:mailbox [^`]* )?--[a-z]/;

/** Drops advice that needs a flag, and adds `instead` if there was any. A command in the first sentence loses its flags. */
export function forThePage(text: string, offered: Fields = {}, instead = ''): string {
  const [cause = '', ...waysOut] = sentencesOf(reword(withoutCredentials(text), offered));
  const kept = waysOut.filter((sentence) => !COMMAND_WITH_A_FLAG.test(sentence));
  return [
    cause.replace(/(`mailbox [^`]*?) --[a-z][^`]*/g, '$1'),
    ...kept,
    ...(kept.length < waysOut.length ? [instead] : []),
  ]
    .join(' ')
    .replace(/`(\w+)`/g, (quoted, name) => LABELS.get(name) ?? quoted)
    .trim();
}
