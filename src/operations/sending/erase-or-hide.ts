/** How far a message that is being retracted may have spread. */
export interface Spread {
  /** It is queued, has no duplicates, and no push that included it can have reached the remote. */
  isOffRemote: boolean;
  /** Someone may have it anyway: a local reader, an earlier remote, or a copy of this clone. */
  mayBeKnown: boolean;
  /** The remote is rejecting our pushes, perhaps because of this message. */
  mayBlockQueue: boolean;
}

/** `drop` removes the message's commit from the queue. `hidden` means that a retraction record must be written too. */
export function eraseOrHide({ isOffRemote, mayBeKnown, mayBlockQueue }: Spread): {
  drop: boolean;
  result: 'erased' | 'hidden';
} {
  return {
    drop: isOffRemote && (!mayBeKnown || mayBlockQueue),
    result: isOffRemote && !mayBeKnown ? 'erased' : 'hidden',
  };
}
