import type { ReservationView } from '../../../../operations/teamwork/reservations.ts';

/** A line of the tree: a folder, a reservation, or a reserved folder with more below it. */
export interface Branch {
  path: string;
  name: string;
  depth: number;
  reservation?: ReservationView;
}

interface Entry {
  names: string[];
  reservation: ReservationView;
}

/** A slash after a wildcard may be inside braces, so the rest of the pattern is one name. */
function namesOf({ pattern, repository }: ReservationView): string[] {
  return [...(repository ? [`${repository}:`] : []), ...(pattern.match(/[^/*?{]*\/|.+/gs) ?? [pattern])];
}

const bare = (name = ''): string => name.replace(/\/$/, '');

function branchesOf(entries: Entry[], above: string, depth: number): Branch[] {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) groups.set(bare(entry.names[0]), [...(groups.get(bare(entry.names[0])) ?? []), entry]);
  return [...groups]
    .sort(([a], [b]) => a.localeCompare(b))
    .flatMap(([first, group]): Branch[] => {
      const path = `${above}/${first}`;
      const here = group
        .filter(({ names }) => names.length === 1)
        .map(({ reservation }) => ({ path, name: first, depth, reservation }));
      const inside = group.flatMap(({ names, reservation }) =>
        names.length > 1 ? { names: names.slice(1), reservation } : [],
      );
      const below = branchesOf(inside, path, depth + 1);
      if (here.length > 0) return [...here, ...below];
      const name = group[0]?.names[0] ?? first;
      // A folder with one thing in it shares that thing's line.
      const isLone = name.endsWith('/') && below.filter((branch) => branch.depth === depth + 1).length === 1;
      if (!isLone) return [{ path, name, depth }, ...below];
      return below.map((branch, at) => ({
        ...branch,
        name: at === 0 ? name + branch.name : branch.name,
        depth: branch.depth - 1,
      }));
    });
}

/** The paths, and then the named resources. */
export function reservationTree(reservations: ReservationView[]): Branch[] {
  const paths = reservations.flatMap((reservation) =>
    reservation.resource ? [] : { names: namesOf(reservation), reservation },
  );
  const resources = reservations.flatMap((reservation) =>
    reservation.resource ? { path: reservation.pattern, name: reservation.pattern, depth: 0, reservation } : [],
  );
  return [...branchesOf(paths, '', 0), ...resources];
}
