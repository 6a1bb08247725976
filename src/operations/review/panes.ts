import { parseRows, type Row, type Style } from '../../harnesses/rows.ts';
import { splitReader } from '../../mail/names.ts';
import { showSeat } from '../../mail/roster.ts';
import { readRoster } from '../../store/index/read-roster.ts';
import { allOccupants } from '../../store/local/occupants.ts';
import { observe } from '../../wake/gate.ts';
import type { Context } from '../call/context.ts';

/** Text in one style. */
export interface Run {
  text: string;
  style: string;
}

export interface PaneScreen {
  seat: string;
  track: string;
  pane: string;
  rows: Run[][];
}

const STYLES: (keyof Style)[] = ['bold', 'dim', 'inverse', 'grey'];

function runsOf({ text, cells }: Row): Run[] {
  const runs: Run[] = [];
  for (const cell of cells.slice(0, text.length)) {
    const style = STYLES.filter((name) => cell[name]).join(' ');
    const last = runs.at(-1);
    if (last?.style === style) last.text += cell.character;
    else runs.push({ text: cell.character, style });
  }
  return runs;
}

/** The screen of each bound pane. A pane whose agent has left is skipped, since it now shows something else. */
export function paneScreens({ store }: Context): PaneScreen[] {
  const roster = readRoster(store.index);
  return allOccupants(store).flatMap((occupant) => {
    const { reader, pane } = occupant;
    const view = reader && pane && observe(occupant, store.env).view;
    if (!view) return [];
    const { seat, track } = splitReader(reader);
    const rows = parseRows(view.screen.text);
    const used = rows.slice(0, rows.findLastIndex(({ text }) => text) + 1);
    return { seat: showSeat(roster, seat), track, pane: pane.id, rows: used.map(runsOf) };
  });
}
