/** A stretch of true time, by `performance.now()`. */
export interface Span {
  start: number;
  end: number;
}

/** A command that may have changed what a seat takes to be its own. */
export interface HoldEvent extends Span {
  seat: string;
  /** A task's id, a path, or the name of a resource. */
  thing: string;
  /**
   * - `got`: it was told that the thing is its own
   * - `got for now`: a reservation that is not confirmed
   * - `closed`: its answer closed the task, and is on the remote
   * - `gave up`: it released or answered
   * - `tried to give up`: as that, but the command was killed or refused
   */
  what: 'got' | 'got for now' | 'closed' | 'gave up' | 'tried to give up';
}

/** What commands promised, and what else happened. */
export class Ledger {
  /** Each message's body, by its id. No two bodies are the same. */
  readonly sent = new Map<string, string>();
  readonly acked = new Set<string>();
  readonly tasks: string[] = [];
  /** In the order in which they ended. */
  readonly holds: HoldEvent[] = [];
  /** Every `take --over`, since one that was killed may have worked. */
  readonly takeovers: (Span & { thing: string })[] = [];
  /** The seats whose clone has had a wrong clock. */
  readonly mistimed = new Set<string>();
  firstWrongClock = Number.POSITIVE_INFINITY;
  firstRewind = Number.POSITIVE_INFINITY;
  readonly faults: string[] = [];
  readonly counts = { commands: 0, kills: 0, outages: 0, rewinds: 0, racesLost: 0, killsWhilePartial: 0 };
}
