import type { Layout } from './layout.ts';
import type { Settings } from './settings.ts';

export const HARNESS_NAMES = ['claude', 'codex', 'cursor', 'gemini', 'opencode', 'copilot', 'pi', 'generic'] as const;
export type HarnessName = (typeof HARNESS_NAMES)[number];

/** What a pane shows. */
export interface Screen {
  /** The visible rows, with their colour escapes, one a line. */
  text: string;
  /** Absent where the multiplexer does not report it. */
  cursor?: { x: number; y: number };
  /** In columns. It tells a plain prompt's wrapped line from the lines before it. */
  width?: number;
  title: string;
}

export type Activity = 'idle' | 'working' | 'blocked' | 'unknown';

export interface ScreenReading {
  activity: Activity;
  /** What is typed in the composer: '' only when it is surely empty, and absent when none is recognised. */
  composer?: string;
  /** The draft may be taller than the composer, which then shows only part of it. */
  clipped?: boolean;
}

/**
 * What a hook call means, whatever the harness calls it. `rewake` is a waiter that runs beside an idle agent. `forgot` is
 * a loss of context at which the harness takes none from us.
 */
export type HookMoment = 'start' | 'prompt' | 'turn-end' | 'working' | 'blocked' | 'idle' | 'end' | 'rewake' | 'forgot';

export interface HookCall {
  /** Absent for a call that needs nothing of us, such as a subagent's. */
  moment?: HookMoment;
  session?: string;
  cwd?: string;
  /** This turn is itself a continuation that a hook asked for. */
  continued: boolean;
  /** Our plugin reports this moment too, and knows more, so the call counts only where no plugin runs. */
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
  /** Undefined for a call that needs nothing of us. */
  read(payload: Record<string, unknown>, env?: NodeJS.ProcessEnv): EditCall | undefined;
  /** The JSON that stops the edit, and gives the agent `text` as the reason. */
  refuse(text: string): object;
}

export interface HookProtocol {
  /** The harness's own names for the events that we take. The first is the start of a session. */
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
  /** Whether a process with these arguments serves many sessions, so that its environment describes none of them. */
  sharesProcess?(args: string[]): boolean;
  /** Variables that are set in the commands it runs. */
  markerVariables: string[];
  /** The variable that holds the session id in those commands. */
  sessionVariable?: string;
  /** Its shell cannot write in `.git`, so it writes through MCP. */
  writesThroughMcp?: boolean;
  /** Arguments for `command` that queue a prompt in a session without touching its composer. */
  queueArguments?(session: string, text: string): string[];
  /** A plugin of ours wakes it and says what it is doing. Its screen is not read, so it is never typed at. */
  wokenByPlugin?: boolean;
  /** The pause between a paste and an Enter that submits it. */
  enterPauseMs?: number;
  /** Absent for a plain prompt. */
  layout?: Layout;
  hooks?: HookProtocol;
  settings?: Settings;
}
