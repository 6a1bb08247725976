import { type Composer, draftIn, findComposer, regionsOf, shows } from './composer.ts';
import type { Activity, Harness, Screen, ScreenReading } from './harness.ts';
import type { Layout } from './layout.ts';
import { readPlainPrompt } from './plain-prompt.ts';
import { parseRows } from './rows.ts';

export function readScreen({ layout }: Harness, screen: Screen): ScreenReading {
  const rows = parseRows(screen.text);
  if (!layout) return readPlainPrompt(rows, screen);

  const composer = findComposer(layout, rows, screen);
  if (!composer) {
    const regions = regionsOf(screen, rows, []);
    return { activity: layout.dialogs.some((sign) => shows(sign, regions)) ? 'blocked' : 'unknown' };
  }
  const reading = { activity: activityAround(composer, layout), composer: draftIn(composer, layout, screen) };
  return composer.clipped ? { ...reading, clipped: true } : reading;
}

/**
 * Whether the composer holds exactly `line`, ignoring wrapping. A clipped composer shows only the end of the line, so
 * the caller must also know that it was empty before the paste.
 */
export function composerHolds({ composer = '', clipped }: ScreenReading, line: string): boolean {
  const [shown, expected] = [composer, line].map((text) => [...text.normalize('NFD').replace(/\s/g, '')]) as [
    string[],
    string[],
  ];
  if (shown.length === 0) return false;
  // A terminal may drop non-ASCII characters that it does not know, such as a recent emoji.
  for (const character of expected.reverse()) {
    if (character === shown.at(-1)) shown.pop();
    else if (character <= '~' && !(clipped && shown.length === 0)) return false;
  }
  return shown.length === 0;
}

function activityAround({ regions, glyph, hintsBusy }: Composer, layout: Layout): Activity {
  if (layout.blocked.some((sign) => shows(sign, regions))) return 'blocked';
  const working =
    layout.working.some((sign) => shows(sign, regions)) || (glyph && layout.busyGlyph?.(glyph)) || hintsBusy;
  return working ? 'working' : 'idle';
}
