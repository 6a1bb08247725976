import { basename } from 'node:path';
import { programArguments } from '../harnesses/program.ts';
import type { Process } from '../system/processes.ts';

const SHELL = /^(?:(?:r?ba|da|z|k|mk|a|c|tc|ya)?sh|fish|nu|xonsh|elvish|pwsh|busybox)(?:-?[\d.]+|-static)?$/;
/** These forward input to another shell, whose prompt could look like anything. */
const WAY_TO_A_SHELL =
  /^(?:ssh|mosh(?:-client)?|telnet|et|su|sudo|doas|login|docker|podman|kubectl|nsenter|script|tmux|screen|zellij)$/;
const WRAPPER =
  /^(?:git|env|timeout|time|nice|nohup|xargs|make|just|npm|npx|npm-cli\.js|npx-cli\.js|pnpm|yarn|bunx|sleep|mailbox|git-mailbox|mailbox\.cjs)$/;
const SHELL_OPTION_WITH_VALUE = /^(?:[-+][oO]|-C|--rcfile|--init-file|--init-command|--execute)$/;
const MULTIPLEXER = /^(?:tmux:?|screen|zellij|herdr)$/i;

/** Strips a login shell's leading dash, and the arguments that npm puts in its process title. */
function nameOf(args: string[]): string {
  return basename(args[0] ?? '').replace(/^-| .*/g, '');
}

function isShell({ args }: Process): boolean {
  return SHELL.test(nameOf(args));
}

export function isMultiplexer({ args }: Process): boolean {
  return MULTIPLEXER.test(nameOf(args));
}

/** Whether a line typed at this process could be run as a command. */
export function takesCommands(process: Process): boolean {
  const [, ...args] = process.args;
  if (!isShell(process)) return WAY_TO_A_SHELL.test(nameOf(process.args));
  const runsScript = args.some((arg, at) => !/^[-+]/.test(arg) && !SHELL_OPTION_WITH_VALUE.test(args[at - 1] ?? ''));
  return !runsScript || args.some((arg) => /^-[a-z]*s[a-z]*$/.test(arg));
}

/** Whether the process only launches another command, and so is neither an agent nor a terminal. */
export function isWrapper(process: Process): boolean {
  return isShell(process) ? !takesCommands(process) : WRAPPER.test(nameOf(programArguments(process.args)));
}
