import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HARNESSES } from '../../src/harnesses/all.ts';
import { composerHolds, readScreen } from '../../src/harnesses/read-screen.ts';
import { bold, dim, draw, grey, inverse, type Scene, screenOf } from './drawings.ts';

const EMPTY = { activity: 'idle', composer: '' };
const RULE = '─'.repeat(30);

const phrase = fc.constantFrom(
  ...['Do you want to proceed?', 'esc to interrupt', '(esc to cancel, 2s)', 'Press enter to confirm', 'ctrl+c to stop'],
  ...['❯ 1. Yes', '› 1. Yes', '→ Run (y)', '> ', '│ ● 1. Allow once', RULE, '╰──╯', '✻ Musing…', '⠙ Thinking...', '↑'],
  ...['Send or clear your message', '? for shortcuts', 'Type your message or @path/to/file', 'reverse-i-search:', 'x'],
  ...['• Working (2s • esc to interrupt)', '[ ! ] Action Required', '─── ↑ 3 more', 'search prompts:'],
);
const words = fc.array(phrase, { minLength: 1, maxLength: 4 }).map((phrases) => phrases.join(' '));
const scenes = fc.record({ width: fc.integer({ min: 20, max: 250 }), said: words });

describe.each(['claude', 'codex', 'gemini', 'cursor'] as const)('%s', (name) => {
  const read = (scene: Scene) => readScreen(HARNESSES[name], draw[name](scene));
  const always = (holds: (scene: Scene) => void) => fc.assert(fc.property(scenes, holds), { numRuns: 300 });

  test('no words in the transcript hold an idle pane', () =>
    always((scene) => void expect(read(scene)).toEqual(EMPTY)));

  test('no words in the transcript hide a dialog', () =>
    always((scene) => void expect(read({ ...scene, state: 'dialog' }).activity).toBe('blocked')));

  test('no words in the transcript hide a turn', () =>
    always(
      (scene) => void expect(read({ ...scene, state: 'working' })).toEqual({ activity: 'working', composer: '' }),
    ));

  test('a pasted notice is read back whole, whatever its summary', () =>
    always((scene) => {
      const notice = `[mail] ${scene.said.slice(0, 110)} | run: mailbox claim x`;
      const reading = read({ ...scene, draft: notice });
      expect(reading.activity).toBe('idle');
      expect(composerHolds(reading, notice)).toBe(true);
    }));

  test.each([' ', '\n', '\n\n', '\nlater', 'one\n\nthree', '1. Yes', '[Pasted text #1]'])('%j is a draft', (draft) => {
    expect(read({ width: 60, said: 'hello', draft })).toEqual({ activity: 'idle', composer: draft.trimEnd() || ' ' });
  });

  test.each([[''], ['$ '], ['~/project', '❯ '], ['> '], ['› ']])(
    'the shell prompt %j is not taken for it',
    (...rows) => {
      expect(readScreen(HARNESSES[name], screenOf(rows)).composer).not.toBe('');
    },
  );
});

describe('Claude Code', () => {
  const read = (composer: string[], above: string[] = [], footer = '  ⏸ manual mode on') =>
    readScreen(HARNESSES.claude, screenOf([...above, RULE, ...composer, RULE, footer]));

  test('a suggestion is not a draft, but the same words with the caret at their start are', () => {
    expect(read([`❯\u00a0${inverse('r')}${dim('un the tests')}`])).toEqual(EMPTY);
    expect(read([`❯\u00a0${inverse('r')}un the tests`]).composer).toBe('run the tests');
  });

  test('without colour, the footer tells a suggestion', () => {
    expect(read([`❯\u00a0${inverse('r')}un the tests`], [], '  ? for shortcuts')).toEqual(EMPTY);
  });

  test('a coloured command is a draft, even where its colour is written with a 2', () => {
    expect(read([`❯\u00a0\x1b[38;2;2;2;7m/model`]).composer).toBe('/model');
  });

  test('streaming shows in the glyph, or in a footer cut short', () => {
    expect(read([`${grey('❯\u00a0')}draft`])).toEqual({ activity: 'working', composer: 'draft' });
    expect(read(['❯\u00a0'], [], '  ⏸ manual mode on · esc to…').activity).toBe('working');
  });

  test('a dialog above the composer blocks it', () => {
    expect(read(['❯\u00a0'], [RULE, ' Bash command', '   1. Yes', '']).activity).toBe('blocked');
    expect(read(['❯\u00a0text'], ['   4. No', '', '  Send or clear you…', '']).activity).toBe('blocked');
  });

  test('shell mode and history search take no notice', () => {
    expect(read(['!\u00a0']).activity).toBe('unknown');
    expect(read(['❯\u00a0'], [], '  search prompts:').activity).toBe('blocked');
  });
});

describe('a draft taller than the composer', () => {
  const tail = { activity: 'idle', composer: 'two\nthree', clipped: true } as const;

  test('is marked as clipped', () => {
    expect(readScreen(HARNESSES.claude, screenOf(['─── ↑ 2 more ───', '  two', '  three', RULE]))).toEqual(tail);
    expect(readScreen(HARNESSES.codex, screenOf(['', `› two   ${dim('↑')}`, '  three', '', '  model']))).toEqual(tail);
    expect(readScreen(HARNESSES.gemini, draw.gemini({ width: 20, said: '', draft: 'x'.repeat(400) })).clipped).toBe(
      true,
    );
  });

  test('holds a line only if it shows the end of it', () => {
    expect(composerHolds(tail, 'one two three')).toBe(true);
    expect(composerHolds(tail, 'two three four')).toBe(false);
    expect(composerHolds({ ...tail, clipped: false }, 'one two three')).toBe(false);
    expect(composerHolds({ ...tail, composer: ' ' }, 'one two three')).toBe(false);
  });
});

test("Codex's title tells a turn or a dialog that a narrow screen does not", () => {
  const rows = [RULE, `${bold('›')} ${dim('Ask Codex')}`, RULE, '  model'];
  expect(readScreen(HARNESSES.codex, screenOf(rows, 'project'))).toEqual(EMPTY);
  expect(readScreen(HARNESSES.codex, screenOf(rows, '⠹ project')).activity).toBe('working');
  expect(readScreen(HARNESSES.codex, screenOf(rows, '[ ! ] Action Required | project')).activity).toBe('blocked');
});

describe('Gemini CLI', () => {
  const read = (glyph: string, [top, bottom] = ['', ''], status = '') => {
    const composer = ` ${glyph} ${inverse(' ')} Type your message or @path/to/file`;
    return readScreen(HARNESSES.gemini, screenOf([status, RULE, top, composer, bottom, '        workspace', ' ~']));
  };

  test.each(['  ', '▄▀', '──'])('is read between edges of %j', ([top = '', bottom = '']) => {
    expect(read('>', [top.repeat(30), bottom.repeat(30)])).toEqual(EMPTY);
  });

  test('takes a notice in the mode that approves everything, but not in shell mode', () => {
    expect(read('*')).toEqual(EMPTY);
    expect(read('!')).toEqual({ activity: 'unknown' });
  });

  test('is idle under a row about hooks that lingers', () => {
    expect(read('>', undefined, ' ⠋ Executing Hooks: mailbox')).toEqual(EMPTY);
  });
});
