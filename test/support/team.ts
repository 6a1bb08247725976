import { onTestFinished } from 'vitest';
import { World } from './world.ts';

export function useWorld() {
  const world = new World();
  onTestFinished(() => world.close());
  return world;
}

/** Alice on `laptop`, Bob on `desk`, each knowing of the other. */
export async function twoMachines() {
  const world = useWorld();
  const laptop = await world.machine('laptop', 'alice');
  const desk = await world.machine('desk', 'bob');
  await laptop.json('sync');
  return { world, laptop, desk };
}

/** Alice and Bob in one clone. */
export async function oneMachine() {
  const world = useWorld();
  return { world, laptop: await world.machine('laptop', 'alice', 'bob') };
}
