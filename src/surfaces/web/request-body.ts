// A request body is one line of URL-encoded parameters, then the bytes of the files that its `files` parameter lists.
// It is not multipart/form-data, because that turns a message's line endings into CRLF.
import type { IncomingMessage } from 'node:http';
import { LIMITS, tooLarge } from '../../mail/limits.ts';
import type { AttachedFile } from '../../operations/sending/compose.ts';

export type Params = Partial<Record<string, string>>;

/** Percent-encoding can triple the message body's size. The rest of the margin is for other fields. */
const MAX_REQUEST_BYTES = 4 * LIMITS.bodyBytes + LIMITS.attachments * LIMITS.attachmentBytes;

export async function readRequest(request: IncomingMessage): Promise<{ params: Params; attachments: AttachedFile[] }> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_REQUEST_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_REQUEST_BYTES) throw tooLarge('The message with its files', MAX_REQUEST_BYTES, 'Attach fewer.');
  const body = Buffer.concat(chunks);
  let end = body.includes('\n') ? body.indexOf('\n') + 1 : body.length;
  const { files = '[]', ...params } = Object.fromEntries(new URLSearchParams(body.toString('utf8', 0, end).trimEnd()));
  const attachments = (JSON.parse(files) as { name: string; size: number }[]).map(({ name, size }) => {
    end += size;
    return { name, content: body.subarray(end - size, end) };
  });
  return { params, attachments };
}
