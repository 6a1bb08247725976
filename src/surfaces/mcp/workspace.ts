import { fileURLToPath } from 'node:url';
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { z } from 'zod';
import { MailboxError } from '../../mail/errors.ts';
import type { Call, Place } from '../../operations/call/context.ts';
import { openMailboxStore } from '../../operations/call/open.ts';
import type { Store } from '../../store/store.ts';

/** The SDK's own schema accepts only `file:` URLs, and Cursor sends bare paths. */
const ROOTS = z.object({ roots: z.array(z.object({ uri: z.string() })) });
const ROOTS_TIMEOUT_MS = 5000;

async function workspaceFolders(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  const { roots } = await server
    .request({ method: 'roots/list' }, ROOTS, { timeout: ROOTS_TIMEOUT_MS })
    .catch(() => ({ roots: [] }));
  return roots.flatMap(({ uri }) => (uri.startsWith('file:///') ? fileURLToPath(uri) : uri.startsWith('/') ? uri : []));
}

const hasNoMailbox = (error: unknown): error is MailboxError =>
  error instanceof MailboxError && ['not_a_repository', 'not_initialised'].includes(error.code);

/**
 * Tries the current folder, then the client's workspace roots, since an editor may start its servers outside the
 * project.
 */
export async function openWorkspaceStore(server: Server, place: Place, call: Call): Promise<Store> {
  const folders = [place.cwd];
  const refusals: MailboxError[] = [];
  for (const cwd of folders) {
    try {
      return await openMailboxStore({ ...place, cwd }, call);
    } catch (error) {
      if (!hasNoMailbox(error)) throw error;
      if (refusals.push(error) === 1) folders.push(...(await workspaceFolders(server)));
    }
  }
  throw refusals[1] ?? refusals[0];
}
