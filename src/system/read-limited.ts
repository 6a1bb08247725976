import { createReadStream, readFileSync, statSync } from 'node:fs';
import { MailboxError, messageOf } from '../mail/errors.ts';

/** Reads a file, or stdin for `-`. Stops as soon as it passes the limit, so an endless pipe cannot hang it. */
export async function readLimited(path: string, maxBytes: number, tooLarge: () => Error): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // Read a regular file in one call: concatenating chunks takes twice the memory.
    const known = path === '-' ? undefined : statSync(path);
    if (known?.isFile() && known.size > 0 && known.size <= maxBytes) return readFileSync(path);
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new MailboxError('usage', `Cannot read ${path}: ${messageOf(error)}. Check the path.`);
  }
  if (size > maxBytes) throw tooLarge();
  return Buffer.concat(chunks);
}
