import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Clone, isRunning, until, type Words } from '../support/world.ts';

export const AWKWARD_SUBJECT = `--help <b>é あ日本 🎉</b> & "q" 'q' \\n $(touch pwned) \`touch pwned\` =?UTF-8?B?aGk=?=`;

/** A command that appends what it is given to a file, and what that file holds. */
export function recorder(clone: Clone, name = 'told') {
  const path = join(clone.world.root, name);
  const events = () =>
    (existsSync(path) ? readFileSync(path, 'utf8') : '').split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  return { append: `cat /dev/stdin >> ${path}`, events, subjects: () => events().map(({ subject }) => subject) };
}

export const notifyBy = (clone: Clone, ...ways: string[]) =>
  clone.json(['init', ...ways.flatMap((way) => ['--notify', way])]);

export const tell = (from: Clone, to: string, subject: string, more: Words = []) =>
  from.send('admin', to, 'The body is private', [`--subject=${subject}`, ...[more].flat()]);

export async function findings(
  clone: Clone,
  name: string,
  flags = ['--offline'],
): Promise<{ ok: boolean; detail: string }[]> {
  const { checks } = JSON.parse((await clone.run(['doctor', '--json', ...flags])).stdout);
  return checks.filter((check: { name: string }) => check.name === name);
}

export const courierOf = async (clone: Clone): Promise<number> => (await clone.json('status --offline')).courier.pid;

/** Kills the courier, and returns once another runs. */
export async function replaceCourier(clone: Clone, meanwhile?: () => unknown) {
  const pid = await courierOf(clone);
  process.kill(pid, 'SIGKILL');
  await until(() => !isRunning(pid));
  await meanwhile?.();
  await Promise.all([1, 2, 3].map(() => courierOf(clone)));
}
