import { oneLine } from '../mail/text.ts';

export type FailureKind =
  | 'offline'
  | 'hung'
  | 'slow'
  | 'race'
  | 'overloaded'
  | 'credentials'
  | 'protected'
  | 'content'
  | 'commit_rule'
  | 'public'
  | 'storage'
  | 'not_a_mailbox';

export interface SyncFailure {
  kind: FailureKind;
  /** The cause, quoting the server if it said anything, and how to fix it. */
  message: string;
}

export class RemoteError extends Error {
  readonly kind: FailureKind;
  /** What happened to a push. With `unknown`, it may have landed. */
  readonly outcome: 'rejected' | 'not sent' | 'unknown';
  /** The output of git and the server, without credentials or progress lines. */
  readonly words: string;

  constructor(kind: FailureKind, message: string, outcome: RemoteError['outcome'] = 'not sent', words = '') {
    super(message);
    this.kind = kind;
    this.outcome = outcome;
    this.words = words;
  }

  /** Whether the rejection could have been caused by another clone's push. */
  get mayBeRace(): boolean {
    return this.kind === 'race' || (this.kind !== 'overloaded' && /\[(remote )?rejected\]|HTTP 409/.test(this.words));
  }
}

/** Whether the user has to act, because a retry will fail the same way. */
export function isRefusal(failure: SyncFailure | undefined): boolean {
  return ['credentials', 'protected', 'content', 'commit_rule', 'public', 'not_a_mailbox'].includes(
    failure?.kind ?? '',
  );
}

export interface Explanation {
  kind: FailureKind;
  cause: string;
  wayOut: string;
}

/** Git's generic last lines, which add nothing to the cause. */
const CLOSING_LINE = /\n(fatal: Could not read from remote repository|error: failed to push some refs).*/g;

export function explained(
  { kind, cause, wayOut }: Explanation,
  { outcome, words }: Pick<RemoteError, 'outcome' | 'words'>,
): RemoteError {
  const quoted = oneLine(words.replace(CLOSING_LINE, ''), 700).replace(/\.$/, '');
  return new RemoteError(kind, `${cause}: ${quoted}. ${wayOut}`, outcome, words);
}

export const RACE: Explanation = {
  kind: 'race',
  cause: 'Other clones kept pushing first',
  wayOut: 'Queued mail is pushed at the next sync. If this lasts, look for a stale ref lock on the server.',
};

export function lostRace(error: RemoteError): RemoteError {
  return explained(RACE, error);
}

export function hungRemote(): RemoteError {
  return new RemoteError(
    'hung',
    'The remote did not answer in time. Queued mail is pushed when it does; `mailbox sync` waits longer.',
    'unknown',
  );
}

export function slowRemote(outcome: RemoteError['outcome'] = 'unknown'): RemoteError {
  return new RemoteError(
    'slow',
    'The transfer timed out before it finished. The courier or the next command will finish it; `mailbox sync` does so now.',
    outcome,
  );
}

export function notAMailbox(branch: string): RemoteError {
  return new RemoteError(
    'not_a_mailbox',
    `The remote's branch ${branch} is not a mailbox, so it was left alone. Choose another with \`mailbox init --branch <name>\`, and put \`branch: <name>\` in .mailbox for the team.`,
  );
}
