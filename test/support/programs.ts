import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** Programs that some tests need, by the names that they go by. Without one its tests are skipped, except in CI. */
export const OPTIONAL_PROGRAMS = {
  tmux: ['tmux'],
  browser: ['chromium', 'chromium-browser', 'google-chrome'],
  firefox: ['firefox-esr', 'firefox'],
  sshd: ['sshd'],
  lsof: ['lsof'],
  'notify-send': ['notify-send'],
  'dbus-daemon': ['dbus-daemon'],
  gpg: ['gpg'],
  'pre-commit': ['pre-commit'],
};

export function findProgram(program: keyof typeof OPTIONAL_PROGRAMS) {
  const folders = [...(process.env.PATH ?? '').split(':'), '/usr/sbin'];
  return OPTIONAL_PROGRAMS[program].flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}
