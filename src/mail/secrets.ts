import { MailboxError } from './errors.ts';
import { lineAt } from './text.ts';

/**
 * A cheap prefilter, so that plain prose never loads the rules. Every secret that they match contains one of these: a
 * long word that is not a name or a git id, a password in a URL, or a known prefix.
 */
const WORTH_SCANNING = [
  /\b(?![0-9a-f]+\b)(?![a-z_]+\b)\w{20}/,
  /:\/\/[^\s/:]{0,256}:[^\s/@]{1,256}@/,
  /PRIVATE KEY|_authToken|AccountKey=|(?:xox[a-z]|xapp|sk-(?:ant|proj|svcacct|admin)|glpat|mailbox-key|GOCSPX)-|(?:gh[pousr]|npm|lin_api|github_pat|dckr_pat|shp[a-z]{2})_|\bSG\.|AIza|hooks\.slack\.com|secret_?access_?key/i,
];

export async function refuseSecrets(place: string, text: string): Promise<void> {
  if (!WORTH_SCANNING.some((sign) => sign.test(text))) return;
  const { findSecret } = await import('./secret-rules.ts');
  const secret = findSecret(text);
  if (!secret) return;
  throw new MailboxError(
    'secret',
    `Line ${lineAt(text, secret.offset)} of ${place} looks like a secret (${secret.kind}). Nothing was written: everyone who can fetch the branch could read it. Take it out, or pass --allow-secret if it is not one.`,
  );
}
