import type { Readable } from 'node:stream';
import { HARNESSES } from '../harnesses/all.ts';
import type { Harness, HarnessName, HookProtocol } from '../harnesses/harness.ts';
import { parsePayload } from '../harnesses/hook-json.ts';
import { MailboxError } from '../mail/errors.ts';
import { oneLine } from '../mail/text.ts';
import { hook } from '../operations/agents/hook.ts';
import { waitToRewake } from '../operations/agents/idle-hook.ts';
import type { Call, Context, Place } from '../operations/call/context.ts';
import { openStoreIfAny } from '../operations/call/open.ts';
import { perform } from '../operations/call/perform.ts';
import { ensureCourier } from '../operations/clone/courier-control.ts';
import { toJson } from '../output/data.ts';
import { pause } from '../system/pause.ts';

type Payload = Record<string, unknown>;

/** Harnesses write the payload at once. If stdin is still open after this, use what has been read. */
const PAYLOAD_TIMEOUT_MS = 500;
/** Give up rather than make the agent wait for a large index rebuild. The next hook reports the mail. */
const ANSWER_TIMEOUT_MS = 4000;

async function readPayload(stdin: Readable | undefined): Promise<Payload> {
  const chunks: Buffer[] = [];
  const ended = new Promise((resolve) =>
    stdin
      ? stdin
          .on('data', (chunk) => chunks.push(chunk))
          .on('end', resolve)
          .on('error', resolve)
      : resolve(0),
  );
  await Promise.race([ended, pause(PAYLOAD_TIMEOUT_MS)]);
  return parsePayload(Buffer.concat(chunks));
}

const eventsOf = ({ events, guard }: HookProtocol): string[] => [...events, guard.event];

function findHarness(event: string, named: string | undefined): Harness & { hooks: HookProtocol } {
  const all = Object.values(HARNESSES).filter(
    (harness): harness is Harness & { hooks: HookProtocol } => harness.hooks !== undefined,
  );
  const candidates = all.filter(({ name }) => name === (named ?? name));
  const harness = candidates.find(({ hooks }) => eventsOf(hooks).includes(event));
  if (harness) return harness;
  const why = /tool/i.test(event)
    ? ' Nothing runs after each tool call: it would slow every one, and mail is announced at a prompt and at the end of a turn.'
    : '';
  const events = [...new Set(candidates.flatMap(({ hooks }) => eventsOf(hooks)))];
  throw new MailboxError(
    'usage',
    `The hook does not take the event ${oneLine(event, 60)}.${why} Use one of ${events.join(', ')}.`,
  );
}

export interface HookAnswer {
  /** The harness's own JSON. */
  stdout?: string;
  /** The notice for a background hook to wake its agent with. */
  wake?: string;
}

export async function answerHook(
  place: Place,
  call: Call,
  flags: { event?: string; harness?: HarnessName },
  stdin?: Readable,
): Promise<HookAnswer> {
  const payload = await readPayload(stdin);
  const named = flags.event ?? (typeof payload.hook_event_name === 'string' ? payload.hook_event_name : undefined);
  const event = named ?? HARNESSES[flags.harness ?? 'claude'].hooks?.events[0] ?? '';
  const harness = findHarness(event, flags.harness);
  if (event === harness.hooks.guard.event)
    return { stdout: await (await import('./guard.ts')).answerGuard(place, call, harness, payload) };
  const hookCall = harness.hooks.read(event, payload, place.env);
  const store = hookCall.moment && openStoreIfAny({ ...place, cwd: hookCall.cwd ?? place.cwd, progress: undefined });
  if (!store) return {};
  const context: Context = {
    ...call,
    store,
    atTerminal: false,
    offline: true,
    startedByHarness: true,
    harness: harness.name,
    session: hookCall.session,
    warn: () => {},
  };
  if (hookCall.moment === 'rewake') {
    ensureCourier(store);
    return { wake: await perform(context, waitToRewake) };
  }
  const text = await Promise.race([perform(context, () => hook(context, hookCall)), pause(ANSWER_TIMEOUT_MS)]);
  return { stdout: text ? toJson(harness.hooks.answer(event, text)) : undefined };
}
