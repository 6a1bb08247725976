export type ErrorCode =
  | 'usage'
  | 'not_a_repository'
  | 'not_initialised'
  | 'not_a_mailbox'
  | 'upgrade'
  | 'bad_settings'
  | 'bad_key'
  | 'no_seat'
  | 'seat_taken'
  | 'not_allowed'
  | 'taken'
  | 'nothing_to_take'
  | 'reserved'
  | 'unknown_address'
  | 'ambiguous'
  | 'not_found'
  | 'key_reused'
  | 'too_large'
  | 'secret'
  | 'public_remote'
  | 'remote'
  | 'read_only'
  | 'storage'
  | 'busy'
  | 'pane'
  | 'timeout'
  | 'occupant_changed';

/** A failure that the user can act on. Its message gives the cause and the fix. */
export class MailboxError extends Error {
  override readonly name = 'MailboxError';
  readonly code: ErrorCode;
  /** What the caller may have meant, for an unknown or ambiguous name. */
  readonly candidates: string[];

  constructor(code: ErrorCode, message: string, candidates: string[] = []) {
    super(message);
    this.code = code;
    this.candidates = candidates;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
