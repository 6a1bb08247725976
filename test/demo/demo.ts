// npm run demo: a scratch remote and two clones, driven by the built command. It leaves nothing behind.
import { findProgram } from '../support/programs.ts';
import { Tmux } from '../support/tmux.ts';
import { type Clone, until, World } from '../support/world.ts';

const world = new World();
const say = (text: string) => console.log(`\n# ${text}`);

function prompt(clone: Clone, program: string, words: string[]) {
  const line = words.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ');
  console.log(`${clone.dir.split('/').at(-1)}$ ${program} ${line}`);
}

async function mailbox(clone: Clone, line: string, ...text: string[]) {
  const words = [...line.split(' '), ...text];
  prompt(clone, 'mailbox', words);
  const { code, stdout, stderr } = await clone.run([...words, '--format', 'text']);
  process.stdout.write((stdout + stderr).replaceAll(`${world.root}/`, ''));
  if (code !== 0) throw new Error(`It exited ${code}.`);
  return /\b[0-9a-v]{16}\b/.exec(stdout)?.[0] ?? '';
}

function git(clone: Clone, ...words: string[]) {
  prompt(clone, 'git', words);
  const output = clone.git(words);
  if (output) console.log(output);
}

async function showRing(laptop: Clone, desk: Clone) {
  say('Carol is a stand-in agent, idle in a tmux pane on the desk. Pulling new code rings her.');
  const carol = await new Tmux(world).agent(desk, { seat: 'carol' });
  await mailbox(laptop, 'send --as alice --to carol --body', 'The migration is on main');
  laptop.commit({ 'migration.sql': 'ALTER TABLE orders …\n' }, 'Split orders');
  git(laptop, 'push', '--quiet');
  git(desk, 'pull', '--quiet');
  console.log(`\nTyped in her pane:\n  ${await until(() => carol.submitted()[0])}`);
}

try {
  const [laptop, desk] = [world.clone('laptop'), world.clone('desk')];
  say('Two clones of one repository join its mailbox.');
  await mailbox(laptop, 'init --machine laptop');
  await mailbox(desk, 'init --machine desk');
  await laptop.json('register alice');
  await desk.json('register bob');
  await mailbox(laptop, 'seats');

  say('Alice asks Bob a question.');
  const id = await mailbox(
    laptop,
    'send --as alice --to bob --reply required --subject',
    'Schema plan',
    '--body',
    'Shall we split the orders table?',
  );
  say('The remote goes away. She can still send.');
  await world.offline(() => mailbox(laptop, 'send --as alice --to bob --body', 'Written on the train'));
  say('It is back.');
  await mailbox(laptop, 'sync');

  say('Bob reads, and answers.');
  await mailbox(desk, 'inbox --as bob');
  await mailbox(desk, `claim ${id} --as bob`);
  await mailbox(desk, `reply ${id} --as bob --body`, 'Yes, by year.');

  if (findProgram('tmux')) await showRing(laptop, desk);
  else say('With tmux installed, this would also show a ring.');

  say('It is all in git.');
  await mailbox(laptop, 'sync');
  git(laptop, 'log', 'mail', '--reverse', '--format=%h %s');
} finally {
  await world.close();
}
