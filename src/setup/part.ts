import { MailboxError, messageOf } from '../mail/errors.ts';
import { errnoOf } from '../system/files.ts';

/** Where `init` is installing. */
export interface Site {
  /** The top of the work tree, or the git directory of a bare repository. */
  top: string;
  env: NodeJS.ProcessEnv;
}

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
  /** What the user should run or do. */
  fix?: string;
}

/** One thing that `init` installs. Each method is safe to repeat. */
export interface Part {
  /** Returns a line for each change made or step left to the user: none when all was in place. */
  install(site: Site): string[];
  check(site: Site): Finding[];
  /** Returns a line for each change made. */
  remove(site: Site): string[];
}

/** An error that lists both the failed steps and the completed ones. */
class PartlyDone extends MailboxError {
  readonly failures: string[];
  readonly changes: string[];

  constructor(failures: string[], changes: string[]) {
    super(
      'bad_settings',
      [...failures, ...(changes.length > 0 ? [`The rest was done: ${changes.join('; ')}`] : [])].join(' '),
    );
    this.failures = failures;
    this.changes = changes;
  }
}

/** Runs every step even if some fail, then throws one error that lists all the failures. */
export function doAll(steps: (() => string[])[]): string[] {
  const failures: string[] = [];
  const changes: string[] = [];
  for (const step of steps) {
    try {
      changes.push(...step());
    } catch (error) {
      if (error instanceof PartlyDone) {
        failures.push(...error.failures);
        changes.push(...error.changes);
      } else if (error instanceof MailboxError) failures.push(error.message);
      else if (errnoOf(error)) failures.push(`${messageOf(error)}.`);
      else throw error;
    }
  }
  if (failures.length > 0) throw new PartlyDone(failures, changes);
  return changes;
}
