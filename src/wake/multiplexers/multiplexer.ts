import { spawnSync } from 'node:child_process';
import type { Activity, Screen } from '../../harnesses/harness.ts';
import { MailboxError } from '../../mail/errors.ts';
import { oneLine } from '../../mail/text.ts';
import type { Pane } from '../../store/local/occupants.ts';

export interface PaneView {
  /** The process that the pane started. */
  rootPid: number;
  screen: Screen;
  /** In copy mode or the like, where keys do not reach the occupant. */
  inMode: boolean;
  focused: boolean;
  /** The multiplexer's own detection of the agent's state, if it has one. */
  activity?: Activity;
}

export interface NewPane {
  directory: string;
  /** A shell command line. */
  command: string;
  variables: Record<string, string>;
}

/** One running server. Each method throws when the multiplexer fails or the pane is gone. */
export interface Server {
  look(id: string): PaneView;
  /** Puts text in the pane without submitting it. */
  paste(id: string, text: string): void;
  pressEnter(id: string): void;
  /** Deletes that many characters from the end of the line. */
  erase(id: string, characters: number): void;
  /** Shows text to the person, and sends the occupant nothing. */
  showStatus(id: string, text: string): void;
  /** Opens a pane without taking the focus. */
  open(pane: NewPane): Pane;
  /** Resolves any way of naming a pane to its canonical id and server. */
  identify(id: string): Pane;
}

export interface Multiplexer {
  name: string;
  /** The server and pane that the variables name. Variables are inherited, so the pane must be verified. */
  fromVariables(env: NodeJS.ProcessEnv): { server?: string; id?: string } | undefined;
  leastEnterPauseMs?: number;
  /** Uses the default server if `socket` is undefined. */
  connect(env: NodeJS.ProcessEnv, socket: string | undefined): Server;
}

export function runMultiplexer(program: string, args: string[], env: NodeJS.ProcessEnv, input?: string): string {
  const result = spawnSync(program, args, { env, input, encoding: 'utf8', timeout: 3000, killSignal: 'SIGKILL' });
  if (result.status === 0) return result.stdout;
  throw new MailboxError(
    'pane',
    `${program} failed: ${oneLine(result.stderr || result.error?.message || 'no reason given', 200)}`,
  );
}
