import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { MailboxError, messageOf } from '../../mail/errors.ts';
import { isoTime } from '../../mail/text.ts';
import type { Call, Context, Place } from '../../operations/call/context.ts';
import { ticks } from '../../operations/call/on-change.ts';
import { openMailboxStore } from '../../operations/call/open.ts';
import { wantHistory } from '../../operations/call/partial-history.ts';
import { perform } from '../../operations/call/perform.ts';
import type { HistoryOptions } from '../../operations/reading/history.ts';
import { extract } from '../../operations/review/export.ts';
import { revisionOf } from '../../operations/review/overview.ts';
import { teamBoard } from '../../operations/review/team-board.ts';
import { exportedDocument } from './document.ts';
import { Revisions } from './revisions.ts';
import { listen } from './server.ts';

async function openContext(place: Place, call: Call): Promise<Context> {
  return { ...call, store: await openMailboxStore(place, call) };
}

/** Serves until the call's signal aborts. */
export async function servePage(
  place: Place,
  call: Call,
  port: number | undefined,
  ready: (url: string) => void,
): Promise<void> {
  const context = await openContext(place, call);
  const revisions = new Revisions();
  const note = (): void => revisions.note(revisionOf(context.store));
  await perform(context, () => {
    wantHistory(context.store);
    note();
  });
  const server = await listen(context, revisions, port);
  try {
    ready(server.url);
    // The first `teamBoard` call takes twice as long as later ones. Warm it up while the user opens the link.
    await perform(context, () => teamBoard(context, 1));
    await perform(context, async () => {
      for await (const _ of ticks(context)) note();
    });
  } catch (error) {
    if (!call.signal?.aborted) throw error;
  } finally {
    await server.close();
  }
}

export async function exportPage(
  place: Place,
  call: Call,
  file: string,
  options: HistoryOptions,
): Promise<{ file: string; messages: number }> {
  return perform(await openContext(place, call), async (context) => {
    const mail = await extract(context, options);
    await writeFile(resolve(place.cwd, file), exportedDocument(mail, isoTime(Date.now()))).catch((error) => {
      if (error.syscall !== 'open') throw error;
      throw new MailboxError('usage', `The page cannot be written there. ${messageOf(error)}. Choose another file.`);
    });
    return { file, messages: mail.messages.length };
  });
}
