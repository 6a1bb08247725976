import { type Explanation, explained, RACE, type RemoteError } from './failures.ts';
import type { Remote } from './remote.ts';
import { withoutCredentials } from './urls.ts';

const OVERLOADED: Explanation = {
  kind: 'overloaded',
  cause: 'The host asked for fewer requests',
  wayOut: 'Queued mail is pushed when the host allows it.',
};
const STORAGE: Explanation = {
  kind: 'storage',
  cause: "A disk is full, here or on the remote's server",
  wayOut: 'Queued mail is pushed once there is room.',
};
export const CONTENT: Explanation = {
  kind: 'content',
  cause: 'The remote refused something in the mail',
  wayOut: 'No message is queued, so ask its admin to lift that rule, or use `mailbox init --remote <url>`.',
};
const COMMIT_RULE: Explanation = {
  kind: 'commit_rule',
  cause: 'The remote has a rule about commits',
  wayOut:
    'Run `git config mailbox.commitAsUser true` (or `mailbox init --commit-as-user`), and mail is pushed with your own git identity, signing key and sign-off. For a rule about the message, also set `mailbox.commitPrefix` to a prefix that meets it. Then run `mailbox sync`.',
};
const COMMIT_RULE_UNMET: Explanation = {
  kind: 'commit_rule',
  cause: 'The remote has a rule that commits do not meet even with `mailbox.commitAsUser`',
  wayOut:
    "With `git config`, set `user.email` and `user.signingkey` to ones that the host knows, and `commit.gpgsign` to true. For a rule about the message, set `mailbox.commitPrefix` to a prefix that meets it; for one about the author's name, set `mailbox.seatAsAuthor` to false. Then run `mailbox sync`.",
};
const PROTECTED: Explanation = {
  kind: 'protected',
  cause: 'The remote does not accept pushes to the mail branch',
  wayOut:
    'Ask its admin to allow direct pushes there, or use `mailbox init --branch <name>` or `--remote <url>`. Then run `mailbox sync`.',
};
const OVER_QUOTA: Explanation = {
  kind: 'protected',
  cause: 'The repository is over its size limit',
  wayOut: 'Ask its admin for more room, or use `mailbox init --remote <url>`. Then run `mailbox sync`.',
};
const CREDENTIALS: Explanation = {
  kind: 'credentials',
  cause: 'The remote did not accept your credentials, or they give no access to it',
  wayOut:
    'Make `git fetch` and `git push` work there without a prompt (a credential helper, or ssh-agent), then run `mailbox sync`.',
};
const TEMPORARY: Explanation = {
  kind: 'offline',
  cause: 'The remote has a temporary error',
  wayOut: 'Queued mail is pushed when it recovers.',
};
const OFFLINE: Explanation = {
  kind: 'offline',
  cause: 'The remote cannot be reached',
  wayOut: 'Queued mail is pushed when it is back.',
};

const anyOf = (...signs: RegExp[]): RegExp => new RegExp(signs.map(({ source }) => source).join('|'), 'i');

const DECLINED = /\[remote rejected\]/;
const RATE_LIMITED = /(error:|HTTP) (429|503)|rate limit|too many requests|due to load/i;
const DISK_IS_FULL = /No space left|Out of diskspace|Disk quota/i;
const SAYS_RACE = anyOf(
  /\((fetch first|non-fast-forward|stale info|incorrect old value provided|reference already exists)\)/,
  /cannot lock ref(?!.*exists; cannot create)|TF401028/,
);
const REPOSITORY_IS_FULL =
  /(repository|project|namespace|account) (is |has )?(over|above|exceed|reached).*(limit|quota)/i;
const PUSH_IS_TOO_LARGE = /(error:|HTTP) 413|pack exceeds/i;
const SECRET =
  /push protection|GH009|\b(secrets?|(git)?leak(s|ed)?)\b(?![-/])|(credential|token|key)s? (detected|found)/i;
const ABOUT_COMMITS = anyOf(
  /signature|\b(un)?signed\b(?! in)|sign(ed)?[- ]?off|\b(DCO|GPG|GH007)\b|unverified/,
  /\b(committer|author)\b|e-?mail address|commit (message|subject|title)|message (footer|format)/,
  /(issue|ticket|jira|work item) (key|id|number|reference)|conventional commit/,
);
const ABOUT_FILES = anyOf(
  /GH001|large files?|too (large|big|long)|larger than|exceed|size limit/,
  /\bfile ?(size|path|name|extension|type)s?\b|\bpaths?\b|changing file|\b(attachments|messages)\/\d/,
);
const TEMPORARY_ERROR = anyOf(
  /temporar(il)?y (read.only|un|disabled|error|fail)|(try|retry) (again )?(later|in a)|maintenance|unavailable/,
  /due to (a )?timeout|deadline exceeded|internal (server )?error|internal API (error|unreachable)/,
  /(error:|HTTP) (5\d\d|408|499)|\[remote rejected\] \(failure/,
);
const NOT_STORED = /\[remote rejected\] \((unpacker|unable to migrate)/;
const NO_ACCESS = anyOf(
  /authentication fail|could not read (username|password)|permission denied|access denied|(error:|HTTP) 4\d\d/,
  /repository ('.*' )?not found|host key verification failed|dubious ownership/,
  /insufficient permission|unable to create temporary object/,
);
const NO_CONNECTION = anyOf(
  /^ssh: |\nssh: |(kex|ssh)_exchange_identification|ssh_dispatch_run_fatal|banner exchange|client_loop/,
  /connection (to \S+ )?(closed|reset|refused|timed out)|closed by remote|not responding|broken pipe/,
  /unreachable|no route to host|could not resolve|unable to access|early EOF|unexpected disconnect|RPC failed/,
);
/** Lines that git and ssh print themselves when a connection ends. Any other line came from the server. */
const CLIENT_LINE = /^(warning:|\*\* |error: failed to push|fatal: (Could not read from|the remote end hung up))/i;

const NOISE =
  /^(hint:|Please make sure|and the repository exists|To \S+$|To \/|Done$|Pushing to|POST |(remote:)?[\s=*_—-]*$|(remote: )?(Enumerating|Counting|Compressing|Delta|Writing|Total|Resolving|Receiving))/;

function whyDeclined(signs: string, { userCommits }: Partial<Remote>): Explanation {
  // Test for secrets first: a secret scanner's message also mentions commits and authors.
  if (SECRET.test(signs)) return CONTENT;
  if (TEMPORARY_ERROR.test(signs)) return TEMPORARY;
  if (ABOUT_COMMITS.test(signs)) return userCommits ? COMMIT_RULE_UNMET : COMMIT_RULE;
  if (ABOUT_FILES.test(signs)) return CONTENT;
  if (NOT_STORED.test(signs)) return NO_ACCESS.test(signs) ? CREDENTIALS : TEMPORARY;
  return PROTECTED;
}

function whyFailed(signs: string, remote: Partial<Remote>): Explanation {
  if (RATE_LIMITED.test(signs)) return OVERLOADED;
  if (DISK_IS_FULL.test(signs)) return STORAGE;
  if (SAYS_RACE.test(signs)) return RACE;
  if (REPOSITORY_IS_FULL.test(signs)) return OVER_QUOTA;
  if (PUSH_IS_TOO_LARGE.test(signs)) return CONTENT;
  if (DECLINED.test(signs)) return whyDeclined(signs, remote);
  if (/GH006|GH013|protected branch/i.test(signs)) return PROTECTED;
  if (TEMPORARY_ERROR.test(signs) && !/could not resolve/i.test(signs)) return TEMPORARY;
  if (NO_ACCESS.test(signs)) return CREDENTIALS;
  // A missing local path counts as offline, since it may be on an unmounted drive.
  if (NO_CONNECTION.test(signs) || remote.directory) return OFFLINE;
  const turnedAway = /Could not read from remote|remote end hung up|fatal: remote error/.test(signs);
  return turnedAway && signs.split('\n').some((line) => !CLIENT_LINE.test(line)) ? CREDENTIALS : OFFLINE;
}

function outcomeOf(words: string): RemoteError['outcome'] {
  if (/\[(remote )?rejected\](?! \((Internal Server Error|failure))|HTTP 4(?!08|99)\d\d/.test(words)) return 'rejected';
  const neverConnected =
    /unable to access|Could not read from remote|could not read (Username|Password)|Authentication failed|not found/;
  return neverConnected.test(words) && !/RPC failed|hung up|unexpected disconnect/.test(words) ? 'not sent' : 'unknown';
}

/** Classifies the output of a failed git command (run with LC_ALL=C) by what the user must do about it. */
export function classifyFailure(output: string, remote: Partial<Remote> = {}): RemoteError {
  const words = withoutCredentials(output)
    .split(/[\r\n]+/)
    .map((line) => line.replace(/^!\t\S+\t/, '').trim())
    .filter((line) => !NOISE.test(line))
    .join('\n');
  // Drop URLs and ref names before matching: a repository could be called "rate-limit" or "secrets".
  const signs = words.replace(/\w+:\/\/[^\s']*|refs\/heads\/[^\s']*|(?<=push some refs to ).*|(?<=\s)'[^\s']*'/g, '');
  return explained(whyFailed(signs, remote), { outcome: outcomeOf(words), words });
}
