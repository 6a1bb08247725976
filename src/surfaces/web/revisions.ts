import { EventEmitter, once } from 'node:events';

/** Counts the changes to the mailbox, for open pages to wait on. */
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

  /** The present revision, once it is not the one that the page already has. */
  async after(known: string | undefined, signal: AbortSignal): Promise<string> {
    if (known === String(this.count)) await once(this.changes, 'change', { signal });
    return String(this.count);
  }
}
