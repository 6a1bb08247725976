/** Small screens in each harness's layout, drawn at any width around any words. */
import type { Screen } from '../../src/harnesses/harness.ts';

const styled = (code: string) => (text: string) => `\x1b[${code}m${text}\x1b[0m`;
export const bold = styled('1');
export const dim = styled('2');
export const inverse = styled('7');
export const grey = styled('38;5;246');

export const screenOf = (rows: string[], title = ''): Screen => ({ text: `${rows.join('\n')}\n\n`, title });

function wrap(lead: string, text: string, indent: number, width: number): string[] {
  const rows = text.split('\n').flatMap((line) => line.match(new RegExp(`.{1,${width - indent - 1}}`, 'gu')) ?? ['']);
  return rows.map((row, y) => (y === 0 ? lead : ' '.repeat(indent)) + row);
}

export interface Scene {
  width: number;
  /** An earlier prompt, which the agent repeated in its answer. */
  said: string;
  draft?: string;
  state?: 'working' | 'dialog';
}

function claude({ width, said, draft = '', state }: Scene): Screen {
  const rule = '─'.repeat(width);
  const past = [...wrap('❯ ', said, 2, width), '', ...wrap('● ', said, 2, width), ''];
  if (state === 'dialog') return screenOf([...past, rule, ' Edit file', '', ' ❯ 1. Yes', '   2. No']);
  const composer = `${wrap('❯\u00a0', draft, 2, width).join('\n')}${inverse(' ')}`;
  return screenOf([...past, state ? '✶ Musing…' : '✻ Mused for 2s', '', rule, composer, rule, '  ⏸ manual mode on']);
}

function codex({ width, said, draft = '', state }: Scene): Screen {
  const past = [...wrap(dim('› '), said, 2, width), '', ...wrap('• ', said, 2, width), '', dim('  Worked for 2s'), ''];
  if (state === 'dialog') return screenOf([...past, '  Apply this patch?', '', inverse('› 1. Yes'), '  2. No']);
  const composer = draft ? wrap(`${bold('›')} `, draft, 2, width) : [`${bold('›')} ${dim('Ask Codex to do')}`];
  const status = wrap('  ', `model · ${said}`, 2, width).filter((row, y) => y < 3 && row.trim());
  const hints = state ? [`  ${bold('esc')} to interrupt`] : [];
  return screenOf([...past, '', ...composer, '', ...status, ...hints], `[mail] ${said} | project`);
}

function gemini({ width, said, draft = '', state }: Scene): Screen {
  const past = ['', ...wrap(' > ', said, 3, width), '', ...wrap('✦ ', said, 2, width), ''];
  const across = '─'.repeat(width - 2);
  if (state === 'dialog') return screenOf([...past, `╭${across}╮`, '│ ● 1. Allow once', `╰${across}╯`]);
  const composer = draft
    ? `${wrap(' > ', draft, 3, width).slice(0, 10).join('\n')}${inverse(' ')}`
    : wrap(' > ', '  Type your message or @path/to/file', 3, width).join('\n');
  const spinner = state ? ' ⠙ Thinking...' : '';
  return screenOf([...past, spinner, '─'.repeat(width), ' Shift+Tab', '', composer, '', ' sandbox', ' no sandbox']);
}

function cursor({ width, said, draft = '', state }: Scene): Screen {
  const past = [...wrap('  ', said, 2, width), ''];
  if (state === 'dialog') return screenOf([...past, '─'.repeat(width), ' Run it?', '  → Run (y)', '    Skip']);
  const composer = draft ? wrap('  → ', draft, 4, width) : [`  → ${inverse('A')}${dim('dd a follow-up')}`];
  return screenOf([...past, state ? ' ⠰⠄ Reading' : '', '', ...composer, '', '', '  Auto', '  ~/project']);
}

export const draw = { claude, codex, gemini, cursor };
