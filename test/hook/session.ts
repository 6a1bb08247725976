import { expect } from 'vitest';
import { type Program, type StandIn, startAgent } from '../support/stand-in.ts';
import { useWorld } from '../support/team.ts';
import type { Env } from '../support/world.ts';

/** Calls the hook as that agent's harness would, and returns its JSON. A hook gets none of a shell command's markers. */
export function hooksOf(agent: StandIn, session = `session-${agent.pid}`, env: Env = {}) {
  const harness = agent.program.replace('-agent', '');
  return async (event: string, payload = {}) => {
    const input = JSON.stringify({ [harness === 'cursor' ? 'conversation_id' : 'session_id']: session, ...payload });
    const { code, stdout, stderr } = await agent.run(`hook --harness ${harness} --event ${event}`, {
      input,
      env: { GEMINI_CLI: '', CURSOR_AGENT: '', ...env },
    });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout ? JSON.parse(stdout) : undefined;
  };
}

export const contextIn = (answer): string | undefined => answer?.hookSpecificOutput.additionalContext;

/** Alice in a clone, and Bob's agent there, outside any multiplexer. */
export async function seated(program: Program = 'claude') {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'alice');
  const bob = await startAgent(laptop, program);
  await bob.json('register bob', { env: program === 'codex' ? { CODEX_THREAD_ID: `session-${bob.pid}` } : {} });
  return { world, laptop, bob, hook: hooksOf(bob) };
}
