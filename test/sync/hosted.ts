import { serveHttp } from '../support/remotes.ts';
import { twoMachines } from '../support/team.ts';

/** As `twoMachines`, but the laptop reaches the remote over http. The desk still reads it from the disk. */
export async function hostedLaptop() {
  const team = await twoMachines();
  const server = await serveHttp(team.world);
  team.laptop.git(['remote', 'set-url', 'origin', server.url]);
  await team.laptop.json('init');
  return { ...team, server };
}
