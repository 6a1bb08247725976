/** The command or tool call that an envelope suggests for each action. */
export interface Wording {
  reply(id: string): string;
  take(id: string): string;
  save(id: string): string;
  /** For a body that was truncated at `offset`. */
  restOfBody(id: string, offset: number): string;
  /** For the messages of a thread that come after this one. */
  restOfThread(id: string): string;
}

/** `flags` are the caller's `--as`, `--owner` and `--track`. */
export const byCommand = (flags: string): Wording => ({
  reply: (id) => `mailbox reply ${id} --body "…"${flags}`,
  take: (id) => `mailbox take ${id}${flags}`,
  save: (id) => `mailbox show ${id} --save <folder>`,
  restOfBody: (id) => `mailbox show ${id}`,
  restOfThread: (id) => `mailbox show --thread ${id} --after ${id}${flags}`,
});

/** For a shell that can read the mailbox but not write to it. */
export const bySandbox = (flags: string): Wording => ({
  ...byCommand(flags),
  reply: (id) => `the mailbox MCP tool reply, with id ${id}`,
  take: (id) => `the mailbox MCP tool take, with id ${id}`,
});

/** For MCP results. `owner` is set if the caller is acting for an owner. */
export function byTool(owner?: string): Wording {
  const as = owner ? `, owner: ${JSON.stringify(owner)}` : '';
  return {
    reply: () => `reply({id, body${as}})`,
    take: (id) => `take({id: "${id}"${as}})`,
    save: (id) => `show({id: "${id}", save: <folder>})`,
    restOfBody: (id, offset) => `show({id: "${id}", offset: ${offset}})`,
    restOfThread: (id) => `show({thread: "${id}", after: "${id}"${as}})`,
  };
}
