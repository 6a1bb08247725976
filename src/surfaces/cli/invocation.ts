import { HARNESSES } from '../../harnesses/all.ts';
import { MailboxError } from '../../mail/errors.ts';
import { parseInput, type Unchecked } from '../../mail/input.ts';
import { oneLine } from '../../mail/text.ts';
import type { Call, Context, Place } from '../../operations/call/context.ts';
import { openMailboxStore } from '../../operations/call/open.ts';
import { CALL, type Listener } from '../../operations/call/operation.ts';
import { perform } from '../../operations/call/perform.ts';
import type { MessageView } from '../../operations/reading/message-view.ts';
import { toJson, toToon } from '../../output/data.ts';
import { envelope } from '../../output/envelope.ts';
import type { Said } from '../../output/said.ts';
import type { Cell, Terminal } from '../../output/terminal.ts';
import { byCommand, bySandbox, type Wording } from '../../output/wording.ts';
import type { SyncFailure } from '../../sync/failures.ts';
import { type Command, OUTPUT } from './command.ts';
import { isTerminal, STDERR, STDIN, STDOUT, write } from './streams.ts';

/** How much can be written to an empty pipe without blocking, on macOS as well as Linux. */
const PIPE_BYTES = 16_384;

/**
 * `process.cwd()` throws if the folder was deleted, as with a removed worktree. A command that needs it reports that
 * later.
 */
function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD?.startsWith('/') ? process.env.PWD : '/(the current folder)';
  }
}

/** One run of a command: its common options, and its output methods. */
export class Invocation {
  readonly format: 'text' | 'toon' | 'json';
  readonly place: Place;
  readonly call: Call;
  exitCode = 0;
  missedRemote = false;

  /** `commands` loads every command, for `completion`. */
  constructor(
    typed: Unchecked,
    signal: AbortSignal | undefined,
    readonly commands: () => Promise<[string, Command][]>,
    private readonly said: Said,
  ) {
    const { json, format } = parseInput(OUTPUT, typed);
    const toTerminal = isTerminal(STDOUT);
    this.format = json ? 'json' : (format ?? (toTerminal ? 'text' : 'toon'));
    const progress = (text = ''): boolean => isTerminal(STDERR) && write(STDERR, `\r\x1b[K${text}`);
    this.place = { cwd: currentFolder(), env: { ...process.env }, progress };
    const atTerminal = toTerminal || isTerminal(STDIN);
    this.call = { ...parseInput(CALL, typed), atTerminal, signal, warn: (text) => this.remark(text) };
  }

  /** The `--as`, `--owner` and `--track` of this call, to append to a suggested command. */
  get callerFlags(): string {
    const { as, owner, track } = this.call;
    return Object.entries({ as, owner, track })
      .map(([flag, value]) => (value === undefined ? '' : ` --${flag} ${value}`))
      .join('');
  }

  /** The commands that an envelope offers, as this caller would have to type them. */
  get wording(): Wording {
    return (this.writesThroughMcp ? bySandbox : byCommand)(this.callerFlags);
  }

  /** Whether we are in a harness's sandboxed shell, where writes have to go through MCP. */
  private get writesThroughMcp(): boolean {
    return Object.values(HARNESSES).some(
      ({ writesThroughMcp, markerVariables }) =>
        writesThroughMcp && markerVariables.some((name) => this.place.env[name]),
    );
  }

  /** `call`, set to make the command exit 3 if the remote is not reached. Servers and hooks use plain `call`. */
  get syncingCall(): Call {
    const onMissedRemote = (): void => {
      this.missedRemote = true;
    };
    return { ...this.call, onMissedRemote };
  }

  async operate<T>(operation: (context: Context) => T | Promise<T>): Promise<T> {
    const store = await openMailboxStore(this.place, this.call);
    return perform({ ...this.syncingCall, store }, operation);
  }

  /** Prints a warning or a suggestion on stderr, skipping sentences that were already printed. */
  remark(text: string): void {
    const news = this.said.add(oneLine(text));
    if (news) write(STDERR, `${news}\n`);
  }

  /** Removes a problem's message if it was already printed as a warning. */
  unsaid({ kind, message }: SyncFailure): Partial<SyncFailure> {
    return this.said.has(oneLine(message)) ? { kind } : { kind, message };
  }

  /** Prints a suggested next command, except with `--json`. */
  suggest(text: string): void {
    if (this.format !== 'json') this.remark(text);
  }

  /** Returns false if stdout is closed. */
  line(text: string): boolean {
    return write(STDOUT, `${text}\n`);
  }

  /** For output that is the same on a terminal and in a pipe, such as an envelope. */
  printText(result: object, text: () => string): boolean {
    return this.line(this.format === 'json' ? toJson(result) : text());
  }

  /**
   * Runs an operation that prints and then acks. Only PIPE_BYTES are written under the write lock, and the rest
   * afterwards, so that a slow reader cannot hold the lock.
   */
  async handOver<Result>(
    text: (result: NonNullable<Result>, wording: Wording) => string,
    operation: (context: Context, listener: Listener<Result>) => Result | Promise<Result>,
  ): Promise<Result> {
    let rest = Buffer.alloc(0);
    const print = (result: NonNullable<Result>): void => {
      const bytes = Buffer.from(`${this.format === 'json' ? toJson(result) : text(result, this.wording)}\n`);
      if (!write(STDOUT, bytes.subarray(0, PIPE_BYTES)))
        throw new MailboxError('usage', 'Nothing is reading the output, so no mail was marked as read.');
      rest = bytes.subarray(PIPE_BYTES);
    };
    // Codex may leave a command running when its turn is interrupted, and never read the output.
    const result = await this.operate((context) =>
      operation(context, { print, mayLeaveSilently: this.writesThroughMcp }),
    );
    if (!write(STDOUT, rest))
      this.remark('The output was closed before its end. `mailbox read <id>` prints a message again.');
    return result;
  }

  printEnvelope(message: MessageView): boolean {
    return this.printText(message, () => envelope(message, this.wording));
  }

  printFields(result: object, fields: Record<string, Cell>): Promise<void> {
    return this.print(result, (terminal) => terminal.fields(fields));
  }

  async print(
    result: object,
    forPerson: (terminal: Terminal) => string | (string | false | undefined)[],
    forPipe: object = result,
  ): Promise<void> {
    if (this.format !== 'text') {
      const { problem } = forPipe as { problem?: SyncFailure };
      this.printText(result, () => toToon({ ...forPipe, problem: problem && this.unsaid(problem) }));
      return;
    }
    const { terminal } = await import('../../output/terminal.ts');
    const { NO_COLOR, TERM, COLUMNS } = this.place.env;
    const onScreen = isTerminal(STDOUT);
    const columns = (onScreen && process.stdout.columns) || Number(COLUMNS) || Number.POSITIVE_INFINITY;
    this.line(
      [forPerson(terminal(columns, onScreen && !NO_COLOR && TERM !== 'dumb'))].flat().filter(Boolean).join('\n'),
    );
  }
}
