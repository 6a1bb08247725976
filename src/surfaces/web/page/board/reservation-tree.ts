import type { ReservationView } from '../../../../operations/teamwork/reservations.ts';

/** A folder, or a reservation. A reserved folder can have rows below it too. */
export interface TreeRow {
  path: string;
  name: string;
  depth: number;
  reservation?: ReservationView;
}

interface Entry {
  names: string[];
  reservation: ReservationView;
}

/** Splits a pattern at slashes, up to its first wildcard. A later slash may be inside braces, as in `*.{css,a/b}`. */
function namesOf({ pattern, repository }: ReservationView): string[] {
  return [...(repository ? [`${repository}:`] : []), ...(pattern.match(/[^/*?{]*\/|.+/gs) ?? [pattern])];
}

const bare = (name = ''): string => name.replace(/\/$/, '');

function rowsOf(entries: Entry[], above: string, depth: number): TreeRow[] {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) groups.set(bare(entry.names[0]), [...(groups.get(bare(entry.names[0])) ?? []), entry]);
  return [...groups]
    .sort(([a], [b]) => a.localeCompare(b))
    .flatMap(([first, group]): TreeRow[] => {
      const path = `${above}/${first}`;
      const here = group
        .filter(({ names }) => names.length === 1)
        .map(({ reservation }) => ({ path, name: first, depth, reservation }));
      const inside = group.flatMap(({ names, reservation }) =>
        names.length > 1 ? { names: names.slice(1), reservation } : [],
      );
      const below = rowsOf(inside, path, depth + 1);
      if (here.length > 0) return [...here, ...below];
      const name = group[0]?.names[0] ?? first;
      // Merge a folder that has one child into the child's row, as in `docs/deep/a.md`.
      const isLone = name.endsWith('/') && below.filter((row) => row.depth === depth + 1).length === 1;
      if (!isLone) return [{ path, name, depth }, ...below];
      return below.map((row, at) => ({
        ...row,
        name: at === 0 ? name + row.name : row.name,
        depth: row.depth - 1,
      }));
    });
}

/** The paths, and then the named resources. */
export function reservationTree(reservations: ReservationView[]): TreeRow[] {
  const paths = reservations.flatMap((reservation) =>
    reservation.resource ? [] : { names: namesOf(reservation), reservation },
  );
  const resources = reservations.flatMap((reservation) =>
    reservation.resource ? { path: reservation.pattern, name: reservation.pattern, depth: 0, reservation } : [],
  );
  return [...rowsOf(paths, '', 0), ...resources];
}
