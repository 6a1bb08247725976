/** The commands as `--help` lists them: grouped by job, with the everyday ones first. */
export const JOBS: Record<string, Record<string, string>> = {
  'Write mail': {
    send: 'Send a message, a request or a task',
    reply: 'Answer a message, which also acks it',
    await: 'Wait for the answers to a message, then print and ack them',
  },
  'Read mail': {
    claim: 'Print a message from your inbox, and ack it',
    read: 'Print a message from your inbox, and leave it unread',
    show: "Print anyone's message with its receipts, or a whole thread",
    ack: 'Mark mail as read, without printing it',
    watch: 'Print new mail as it comes, and leave it unread',
  },
  'List mail': {
    inbox: 'List the mail that you received, read or not',
    list: 'List only your unread mail, newest first',
    tray: 'List only the requests that you have yet to answer',
    history: "List what you sent and received, or everyone's mail",
    search: 'List the mail that contains some words, with excerpts',
  },
  'Share work': {
    board: "Show the team's agents, tasks, reservations and answers owed",
    take: 'Make a task yours, and print it',
    release: 'Give back a task, or end a reservation',
    reserve: 'Reserve files, so that other agents leave them alone',
    cancel: 'Close a task or a request that you sent',
  },
  'Look around': {
    status: 'Show what this clone has unread, unpushed or stuck',
    seats: 'List everyone who can be written to',
    whoami: 'Show which seat is calling, and why',
    ui: "Review everyone's mail on a local web page",
  },
  'Set up': {
    init: "Create or join the mailbox, and set up your agents' hooks",
    register: 'Take a seat: the name under which you send and get mail',
    attach: 'Have your own mail announced in this pane',
    doctor: 'Check the set-up, and print each fix',
    completion: 'Print a shell completion script',
    uninstall: 'Undo init, and keep the mail',
  },
  'Tidy up': {
    retract: 'Take back a message that you sent',
    delete: 'Take a message out of your inbox',
    retire: 'Take a seat off the roster',
    track: 'Release a track of your seat',
    key: "Make, move or revoke a machine's key",
  },
  Plumbing: {
    sync: 'Fetch and push now, without waiting for the courier',
    messages: "List each message's delivery state, by recipient",
    log: 'List the commits of the mail branch, with git log',
    wake: 'Inspect and recover rings',
    wait: "Wait for a local agent's pane to reach a state, not for mail",
    hook: "Answer a harness's hook",
    mcp: 'Serve the MCP tools',
    courier: 'Push, fetch and ring in the background',
  },
};

/** Commands that are easily confused. The help of each lists the others under Compare. */
export const NEIGHBOURS = [
  ['inbox', 'list', 'tray', 'history', 'search', 'messages', 'log'],
  ['claim', 'read', 'show', 'take', 'await', 'watch'],
  ['await', 'watch', 'wait'],
  ['status', 'board', 'seats'],
];
