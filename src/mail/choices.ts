import { MailboxError } from './errors.ts';
import { oneLine } from './text.ts';

export function requireChoice(name: string, value: string | undefined, choices: readonly string[]): void {
  if (value === undefined || choices.includes(value)) return;
  throw new MailboxError(
    'usage',
    `--${name} cannot be ${JSON.stringify(oneLine(String(value), 40))}. Use one of ${choices.join(', ')}.`,
  );
}
