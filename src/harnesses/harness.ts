import type { Layout } from './layout.ts';
import type { Settings } from './settings.ts';

export const HARNESS_NAMES = ['claude', 'codex', 'cursor', 'gemini', 'opencode', 'copilot', 'pi', 'generic'] as const;
export type HarnessName = (typeof HARNESS_NAMES)[number];

/** What a pane shows. */
export interface Screen {
  /** The visible rows, with their colour escapes, joined by newlines. */
  text: string;
  /** Absent where the multiplexer does not report it. */
  cursor?: { x: number; y: number };
  /** In columns. Used to detect wrapped lines at a plain prompt. */
  width?: number;
  title: string;
}

export type Activity = 'idle' | 'working' | 'blocked' | 'unknown';

export interface ScreenReading {
  activity: Activity;
  /** The text in the composer (the input box). '' only if it is certainly empty, and absent if none was found. */
  composer?: string;
  /** The draft may have scrolled, so that `composer` is only part of it. */
  clipped?: boolean;
}

/**
 * Hook events, under names common to all harnesses. `rewake` is a hook that waits for mail while the agent is idle.
 * `forgot` means that the agent's context was cleared, and that the harness ignores this hook's output.
 */
export type HookMoment = 'start' | 'prompt' | 'turn-end' | 'working' | 'blocked' | 'idle' | 'end' | 'rewake' | 'forgot';

export interface HookCall {
  /** Absent for a call to ignore, such as a subagent's. */
  moment?: HookMoment;
  session?: string;
  cwd?: string;
  /** A hook already continued this turn. */
  continued: boolean;
  /** Ignore this call if our plugin is running, since it reports the same event more accurately. */
  yieldsToPlugin?: boolean;
}

/** A tool is about to change these files. */
export interface EditCall extends Pick<HookCall, 'session' | 'cwd'> {
  /** Absolute, or from `cwd`. */
  paths: string[];
  subagent?: string;
}

/** The hook before a file edit. */
export interface GuardProtocol {
  event: string;
  /** Undefined for a call to ignore. */
  read(payload: Record<string, unknown>, env?: NodeJS.ProcessEnv): EditCall | undefined;
  /** The JSON that stops the edit, and gives the agent `text` as the reason. */
  refuse(text: string): object;
}

export interface HookProtocol {
  /** The harness's names for the events that we handle. The first must be session start. */
  events: string[];
  read(event: string, payload: Record<string, unknown>, env?: NodeJS.ProcessEnv): HookCall;
  /** The JSON that shows `text` to the agent: as context at `start` and `prompt`, as a continuation at `turn-end`. */
  answer(event: string, text: string): object;
  guard: GuardProtocol;
}

export interface Harness {
  name: HarnessName;
  title: string;
  /** The program that starts it. */
  command?: string;
  /** Whether a process with these arguments is this harness. */
  runs(args: string[]): boolean;
  /** Whether the process is a daemon for many sessions. If so, its environment says nothing about any one of them. */
  sharesProcess?(args: string[]): boolean;
  /** Variables that are set in the commands it runs. */
  markerVariables: string[];
  /** The variable that holds the session id in those commands. */
  sessionVariable?: string;
  /** Its sandbox blocks shell writes to `.git`, so the agent must write through MCP. */
  writesThroughMcp?: boolean;
  /** Arguments for `command` that queue a prompt in a session without touching its composer. */
  queueArguments?(session: string, text: string): string[];
  /** Our plugin wakes it and reports its state. We never read its screen or type into its pane. */
  wokenByPlugin?: boolean;
  /** How long to wait between pasting a line and pressing Enter. */
  enterPauseMs?: number;
  /** Absent for a plain prompt. */
  layout?: Layout;
  hooks?: HookProtocol;
  settings?: Settings;
}
