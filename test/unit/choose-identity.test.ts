import { expect, test } from 'vitest';
import { HARNESSES } from '../../src/harnesses/all.ts';
import { chooseIdentity, readerToBind } from '../../src/operations/call/choose-identity.ts';

const machines = new Map(
  ['here', 'there'].map((name) => [name, { fingerprint: name, name, names: new Set([name]), goneMarks: [] }]),
);
const seats = new Map(
  ['here/alice', 'here/bob', 'here/admin', 'here/ci', 'there/carol'].map((id) => {
    const [machine, identity] = id.split('/');
    return [id, { id, identity, machine: machines.get(machine), tracks: [] }];
  }),
);
const roster = {
  machines,
  seats: { get: (id) => seats.get(id), has: (id) => seats.has(id), values: () => [...seats.values()] },
  holders: new Map([...machines].map(([name, machine]) => [name, [machine]])),
};

const agent = { pid: 7, started: '1', args: ['claude'] };
const SHELL = { chain: [], shared: false };
const CLAUDE = { chain: [agent], shared: false, harness: HARNESSES.claude, agent, session: 'one' };
const SANDBOX = { chain: [], shared: false, harness: HARNESSES.codex, session: 'one' };
const DAEMON = { ...SANDBOX, shared: true, agent };
const ABANDONED = { ...SANDBOX, shared: true, abandoned: true };
const BOB = { MAILBOX_SEAT: 'bob' };
const bound = (reader, more = {}) => [{ id: 'a', reader, process: agent, session: 'one', ...more }];
const alice = bound('here/alice');
const resumed = bound('here/alice#api', { process: { pid: 3, started: '0' } });
const daemonsBob = bound('here/bob', { session: 'other', shared: true });
const terminal = { port: 1, variables: { MAILBOX_SEAT: 'alice' } };

function choose(given) {
  const evidence = { roster, machine: 'here', where: SHELL, env: {}, occupants: [], ...given };
  const identity = chooseIdentity(evidence);
  return identity && [identity.seat.identity, identity.source, readerToBind(identity, evidence.where)].filter(Boolean);
}

// Each gives the seat, what chose it, and the reader that the agent is bound to afresh, if any.
test.each([
  ['a script', {}, undefined],
  ['a person', { atTerminal: true }, ['admin', 'terminal']],
  ['an agent at a terminal', { atTerminal: true, where: CLAUDE }, undefined],
  ['a CI job at a terminal', { atTerminal: true, env: { CI: 'true' } }, undefined],
  ['a job with a key', { atTerminal: true, env: { MAILBOX_KEY: 'k' } }, ['ci', 'MAILBOX_KEY']],
  ['a bound agent with a key', { where: CLAUDE, occupants: alice, env: { MAILBOX_KEY: 'k' } }, ['alice', 'binding']],
  ['--as, before all else', { named: seats.get('here/ci'), where: CLAUDE, occupants: alice, env: BOB }, ['ci', '--as']],
  ['a variable in a shell', { env: { MAILBOX_SEAT: ' Here/Bob ' } }, ['bob', 'MAILBOX_SEAT']],
  ['a variable in a new agent', { where: CLAUDE, env: BOB }, ['bob', 'MAILBOX_SEAT', 'here/bob']],
  ['a variable in a bound agent', { where: CLAUDE, occupants: alice, env: BOB }, ['bob', 'MAILBOX_SEAT']],
  ['a resumed session', { where: CLAUDE, occupants: resumed }, ['alice', 'binding', 'here/alice#api']],
  ['a binding to a retired seat', { where: CLAUDE, occupants: bound('here/gone') }, undefined],
  ["a binding to an earlier key's seat", { where: CLAUDE, occupants: bound('there/carol') }, undefined],
  ['a variable in a sandbox', { where: SANDBOX, env: BOB }, ['bob', 'MAILBOX_SEAT']],
  ['a variable in a bound sandbox', { where: SANDBOX, occupants: alice, env: BOB }, ['alice', 'binding']],
  ["another session's variable in a sandbox", { where: SANDBOX, occupants: daemonsBob, env: BOB }, undefined],
  ["the daemon's variable", { where: DAEMON, env: BOB }, undefined],
  ["its terminal's variable", { where: { ...DAEMON, terminal }, env: BOB }, ['alice', 'MAILBOX_SEAT', 'here/alice']],
  ['a session whose terminal has closed', { where: { ...ABANDONED, session: 'one' }, occupants: alice }, undefined],
  ['the same, with --as', { where: ABANDONED, named: seats.get('here/bob') }, ['bob', '--as']],
])('who is calling: %s', (_, evidence, expected) => expect(choose(evidence)).toEqual(expected));

test.each(['bbo', 'carol', 'there/bob'])('MAILBOX_SEAT=%s is refused, and not passed over', (MAILBOX_SEAT) =>
  expect(() => choose({ atTerminal: true, env: { MAILBOX_SEAT } })).toThrow('not an active seat of this machine'),
);
