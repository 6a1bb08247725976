import { MailboxError } from '../../mail/errors.ts';
import type { Pane } from '../../store/local/occupants.ts';
import { herdr } from './herdr.ts';
import type { Multiplexer, Server } from './multiplexer.ts';
import { tmux } from './tmux.ts';

const MULTIPLEXERS = [tmux, herdr];

export function multiplexerNamed(name: string): Multiplexer {
  const found = MULTIPLEXERS.find((multiplexer) => multiplexer.name === name.toLowerCase());
  if (found) return found;
  throw new MailboxError('usage', `MAILBOX_MUX must be ${MULTIPLEXERS.map((known) => known.name).join(' or ')}.`);
}

export function serverOf(pane: Pane, env: NodeJS.ProcessEnv): Server {
  return multiplexerNamed(pane.multiplexer).connect(env, pane.server);
}

/** The panes named by environment variables, which may be stale. Nested multiplexers give more than one. */
export function claimedPanes(env: NodeJS.ProcessEnv): Pane[] {
  return MULTIPLEXERS.flatMap(({ name, fromVariables }) => {
    const { server, id } = fromVariables(env) ?? {};
    return id ? { multiplexer: name, server, id } : [];
  });
}

/** The server that MAILBOX_MUX names, or else the one that this process runs under. */
export function nearestServer(env: NodeJS.ProcessEnv): Server | undefined {
  const multiplexer = env.MAILBOX_MUX
    ? multiplexerNamed(env.MAILBOX_MUX)
    : MULTIPLEXERS.find(({ fromVariables }) => fromVariables(env));
  return multiplexer?.connect(env, multiplexer.fromVariables(env)?.server);
}
