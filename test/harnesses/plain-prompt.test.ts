import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HARNESSES } from '../../src/harnesses/all.ts';
import { composerHolds, readScreen } from '../../src/harnesses/read-screen.ts';

/** What a terminal shows after printing this, with the cursor at the end. */
function terminal(printed: string, width = 80) {
  const rows = printed.split('\n').flatMap((line) => line.match(new RegExp(`.{1,${width}}`, 'g')) ?? ['']);
  const cursor = { x: rows.at(-1)?.length ?? 0, y: rows.length - 1 };
  return { text: `${rows.map((row) => row.trimEnd()).join('\n')}\n\n`, title: '', cursor, width };
}

const read = (printed: string) => readScreen(HARNESSES.generic, terminal(printed));

test.each(['> ', '❯ ', '› ', '>>> ', 'aider> ', 'Save it? (y/n) y\n> ', '> Proceed? (y/n)\n> '])(
  '%j is idle',
  (printed) => {
    expect(read(printed)).toEqual({ activity: 'idle', composer: '' });
    expect(readScreen(HARNESSES.generic, { text: terminal(printed).text, title: '' }).composer).toBe('');
  },
);

test.each(['', '$ ', '# ', '% ', 'me@host:~$ ', 'me@host ~> ', '> run\n', '> run\nthinking', '>'])(
  '%j is unknown',
  (printed) => {
    expect(read(printed)).toEqual({ activity: 'unknown' });
  },
);

test.each(['Delete it? (y/n) ', 'Go on [Y/n]: ', 'Allow this command?\n> ', 'Overwrite? [y/N]\n> '])(
  '%j is blocked',
  (printed) => {
    expect(read(printed)).toEqual({ activity: 'blocked' });
  },
);

test('a prompt with anything below the cursor is unknown', () => {
  const screen = { text: '>\n  1. Yes\n', title: '', cursor: { x: 2, y: 0 } };
  expect(readScreen(HARNESSES.generic, screen)).toEqual({ activity: 'unknown' });
});

test('spaces are a draft', () => {
  expect(read('>   ')).toEqual({ activity: 'idle', composer: ' ' });
});

test('a wrapped notice is read back whole, whatever falls at the start of a row', () => {
  const summaries = fc.array(fc.constantFrom('>', 'name>', '(y/n)', 'Do you want to proceed?', 'x'), { maxLength: 40 });
  fc.assert(
    fc.property(summaries, fc.integer({ min: 20, max: 250 }), (summary, width) => {
      const notice = `[mail] ${[...summary, '|'].join(' ')} run: mailbox claim ring-7k3m9x2a`;
      const reading = readScreen(HARNESSES.generic, terminal(`> hello\nhi\n> ${notice}`, width));
      expect(reading.activity).toBe('idle');
      expect(composerHolds(reading, notice)).toBe(true);
    }),
  );
});

test('with no width given, an earlier line is not taken for the start of the draft', () => {
  const screen = { ...terminal(`> ${'long '.repeat(10)}\n> short`), width: undefined };
  expect(readScreen(HARNESSES.generic, screen).composer).toBe('short');
});
