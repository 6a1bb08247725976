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
  /** The cause, in the server's words where it gave any, and the way out. */
  message: string;
}

export class RemoteError extends Error {
  readonly kind: FailureKind;
  /** What is sure about a push: the remote said no to it, or was never reached. Otherwise it may have landed. */
  readonly outcome: 'rejected' | 'not sent' | 'unknown';
  /** All that git and the server said, without credentials or progress lines. */
  readonly words: string;

  constructor(kind: FailureKind, message: string, outcome: RemoteError['outcome'] = 'not sent', words = '') {
    super(message);
    this.kind = kind;
    this.outcome = outcome;
    this.words = words;
  }

  /** The push was turned down in a way that another clone's push could have caused. */
  get mayBeRace(): boolean {
    return this.kind === 'race' || (this.kind !== 'overloaded' && /\[(remote )?rejected\]|HTTP 409/.test(this.words));
  }
}

/** Waiting will not cure these. */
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

/** Git ends with one of these, whatever the line before it has said went wrong. */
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
  wayOut: 'Queued mail goes with the next sync. If this lasts, look for a stale ref lock on the server.',
};

export function lostRace(error: RemoteError): RemoteError {
  return explained(RACE, error);
}

export function hungRemote(): RemoteError {
  return new RemoteError(
    'hung',
    'The remote did not answer in time. Queued mail goes when it does; `mailbox sync` waits longer.',
    'unknown',
  );
}

export function slowRemote(outcome: RemoteError['outcome'] = 'unknown'): RemoteError {
  return new RemoteError(
    'slow',
    'Mail was still on its way when the time was up. The courier or the next command carries it to the end; `mailbox sync` does so now.',
    outcome,
  );
}

export function notAMailbox(branch: string): RemoteError {
  return new RemoteError(
    'not_a_mailbox',
    `The remote's branch ${branch} is not a mailbox, so it was left alone. Choose another with \`mailbox init --branch <name>\`, and put \`branch: <name>\` in .mailbox for the team.`,
  );
}
