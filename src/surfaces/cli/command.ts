import { choice, toggle } from '../../mail/fields.ts';
import type { Fields, Input, Unchecked } from '../../mail/input.ts';
import type { Operation } from '../../operations/call/operation.ts';
import type { Wording } from '../../output/wording.ts';
import type { Invocation } from './invocation.ts';

export interface Command<F extends Fields = Fields> extends Pick<Operation<F>, 'describe' | 'input' | 'waits'> {
  examples: string[];
  /** Unknown flags are kept as operands, to pass on to another program. */
  passesFlagsOn?: boolean;
  /** Converts the arguments before they are validated, such as by reading the file that a path names. */
  prepare?(cli: Invocation, typed: Unchecked): Promise<Unchecked>;
  run(cli: Invocation, input: Input<F>): unknown;
}

export const OUTPUT = {
  json: toggle('Print JSON'),
  format: choice(['text', 'toon', 'json'], 'The default is text on a terminal, and TOON in a pipe'),
};

export const command = <F extends Fields>(declared: Command<F>): Command<F> => declared;

/** Makes a command that runs an operation, and prints its result. */
export function performing<F extends Fields, Result>(
  operation: Operation<F, Result>,
  examples: string[],
  print: (cli: Invocation, result: Result, input: Input<F>) => unknown,
): Command<F> {
  return {
    ...operation,
    examples,
    run: async (cli, input) => print(cli, await cli.operate((context) => operation.run(context, input, {})), input),
  };
}

/** Like `performing`, for an operation that must print before it finishes, as `claim` does before it acks. */
export function handingOver<F extends Fields, Result>(
  operation: Operation<F, Result>,
  examples: string[],
  text: (result: NonNullable<Result>, wording: Wording) => string,
  afterwards?: (cli: Invocation, result: Result) => void,
): Command<F> {
  return {
    ...operation,
    examples,
    async run(cli, input) {
      const result = await cli.handOver<Result>(text, (context, listener) => operation.run(context, input, listener));
      afterwards?.(cli, result);
    },
  };
}

/** Defaults `--max-wait` to 4m, since harnesses kill longer commands. */
export async function withMaxWait(_: Invocation, typed: Unchecked): Promise<Unchecked> {
  return { ...typed, maxWait: typed.maxWait ?? '4m' };
}
