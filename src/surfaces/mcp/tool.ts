import type { Tool as Listed } from '@modelcontextprotocol/sdk/types.js';
import { type Fields, type Input, parseInput, pick, type Unchecked } from '../../mail/input.ts';
import type { Context } from '../../operations/call/context.ts';
import type { Operation } from '../../operations/call/operation.ts';
import type { Layout } from '../../output/envelope.ts';
import { byTool } from '../../output/wording.ts';

interface Outcome {
  /** All that a model is shown. */
  text: string;
  data: object;
}

export interface Tool {
  listed: Omit<Listed, 'name'>;
  fields: Fields;
  run(context: Context, given: Unchecked): Promise<Outcome>;
}

interface Offer<F extends Fields, Result> {
  description: string;
  /** The fields that the tool accepts, each with a short description, or '' if the name is enough. */
  fields: { [Name in keyof F]?: string };
  /** Fields that are optional in the operation, but required in this tool. */
  required?: (keyof F)[];
  defaults?: { [Name in keyof F]?: unknown };
  idempotent?: boolean;
  text(result: Result, layout: Layout, input: Input<F>): string;
  /** The structured content, if it differs from the result. */
  data?(result: Result): object;
}

/** Codex and Gemini CLI send no cancellation when their user interrupts a call. */
const LISTENER = { mayLeaveSilently: true };

export function tool<F extends Fields, Result>(
  { input, readOnly, run }: Operation<F, Result>,
  { description, fields: notes, required = [], defaults, idempotent, text, data = Object }: NoInfer<Offer<F, Result>>,
): Tool {
  const fields = pick(input, Object.keys(notes));
  const properties = Object.entries(fields).map(([name, { schema }]) => [
    name,
    { ...schema, description: notes[name] || undefined },
  ]);
  const needed = Object.keys(fields).filter((name) => fields[name]?.required || required.includes(name));
  return {
    fields,
    listed: {
      description,
      inputSchema: {
        type: 'object',
        properties: Object.fromEntries(properties),
        required: needed.length > 0 ? needed : undefined,
        additionalProperties: false,
      },
      annotations: readOnly ? { readOnlyHint: true } : { destructiveHint: false, idempotentHint: idempotent },
    },
    async run(context, given) {
      const parsed = parseInput(input, { ...defaults, ...given });
      const result = await run(context, parsed, LISTENER);
      return { text: text(result, { ...byTool(context.owner), brief: true, offset: 0 }, parsed), data: data(result) };
    },
  };
}
