import { EventEmitter, once } from 'node:events';

/** Counts changes to the mailbox. Open pages long-poll the count. */
export class Revisions {
  private state = '';
  private count = 0;
  private readonly changes = new EventEmitter().setMaxListeners(0);

  note(state: string): void {
    if (state === this.state) return;
    this.state = state;
    this.count++;
    this.changes.emit('change');
  }

  /** Resolves to the current revision as soon as it differs from `known`. */
  async after(known: string | undefined, signal: AbortSignal): Promise<string> {
    if (known === String(this.count)) await once(this.changes, 'change', { signal });
    return String(this.count);
  }
}
