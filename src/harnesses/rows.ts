export interface Style {
  bold: boolean;
  dim: boolean;
  inverse: boolean;
  /** The foreground colour is a mid grey. */
  grey: boolean;
}

export interface Cell extends Style {
  character: string;
}

export interface Row {
  /** Without escapes or trailing spaces. */
  text: string;
  /** One for each UTF-16 unit of the row. */
  cells: Cell[];
  /** Where inverse video starts. Programs draw their own cursor with it. */
  caret?: number;
}

const PLAIN: Style = { bold: false, dim: false, inverse: false, grey: false };

// biome-ignore lint/suspicious/noControlCharactersInRegex: colours, links and character set shifts are made of them.
const TOKEN = /\x1b\[([\d;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x0e\x0f\r]|(.)/gs;

/** Parses ANSI styles. A style carries over to the next row until it is changed. */
export function parseRows(screenText: string): Row[] {
  let style = PLAIN;
  return screenText.split('\n').map((line) => {
    const cells: Cell[] = [];
    let caret: number | undefined;
    for (const [, codes, character] of line.matchAll(TOKEN)) {
      if (character !== undefined) cells.push({ character, ...style });
      if (codes === undefined) continue;
      const next = restyle(style, codes.split(';'));
      // tmux drops an inverse space at the end of a row, but keeps the escape before it.
      if (next.inverse && !style.inverse) caret ??= cells.length;
      style = next;
    }
    const text = cells.map((cell) => cell.character).join('');
    return { text: text.replace(/ +$/, ''), cells, caret };
  });
}

function restyle(before: Style, codes: string[]): Style {
  let style = before;
  while (codes.length > 0) {
    const code = Number(codes.shift());
    if (code === 0) style = PLAIN;
    else if (code === 1) style = { ...style, bold: true };
    else if (code === 2) style = { ...style, dim: true };
    else if (code === 22) style = { ...style, bold: false, dim: false };
    else if (code === 7 || code === 27) style = { ...style, inverse: code === 7 };
    else if (code === 38) style = { ...style, grey: isGrey(takeColour(codes)) };
    else if (code === 48 || code === 58) takeColour(codes);
    else if ((code >= 30 && code <= 39) || (code >= 90 && code <= 97)) {
      style = { ...style, grey: code === 37 || code === 90 };
    }
  }
  return style;
}

/** An index in the 256-colour palette, or red, green and blue. */
function takeColour(codes: string[]): number[] {
  return codes.splice(0, codes.shift() === '2' ? 3 : 1).map(Number);
}

function isGrey([first = 0, ...others]: number[]): boolean {
  if (others.length === 0) return first >= 238 && first <= 250;
  return first > 64 && first < 192 && others.every((other) => Math.abs(other - first) < 16);
}
