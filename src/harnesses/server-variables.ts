/** The variables that our MCP server and its courier need. Some harnesses hide them from MCP servers by default. */

const OURS = ['MAILBOX_KEY', 'MAILBOX_SEAT', 'MAILBOX_REMOTE', 'MAILBOX_REPO', 'MAILBOX_COURIER', 'MAILBOX_MUX'];
const FOLDERS = ['XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'CODEX_HOME', 'GNUPGHOME'];
const PANES = ['TMUX', 'TMUX_PANE', 'TMUX_TMPDIR', 'HERDR_ENV', 'HERDR_PANE_ID', 'HERDR_SOCKET_PATH'];
const GIT = ['GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM', 'GIT_EXEC_PATH'];
const SSH = ['SSH_AUTH_SOCK', 'SSH_ASKPASS', 'SSH_ASKPASS_REQUIRE', 'GIT_SSH', 'GIT_SSH_COMMAND', 'GIT_SSH_VARIANT'];
const PROXIES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);
const CERTIFICATES = [
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'CURL_CA_BUNDLE', 'NODE_EXTRA_CA_CERTS', 'GIT_PROXY_SSL_CAINFO'],
  ...['GIT_SSL_CAINFO', 'GIT_SSL_CAPATH', 'GIT_SSL_CERT', 'GIT_SSL_KEY', 'GIT_SSL_NO_VERIFY'],
];
/** How git's credential helpers reach a keyring, `gh`'s login, or the editor outside a dev container. */
const CREDENTIAL_HELPERS = [
  ...['GIT_ASKPASS', 'DBUS_SESSION_BUS_ADDRESS', 'XDG_RUNTIME_DIR', 'GH_CONFIG_DIR', 'REMOTE_CONTAINERS_IPC'],
  ...['VSCODE_GIT_ASKPASS_NODE', 'VSCODE_GIT_ASKPASS_MAIN', 'VSCODE_GIT_ASKPASS_EXTRA_ARGS', 'VSCODE_GIT_IPC_HANDLE'],
];

export const SERVER_VARIABLES = [
  ...[...OURS, ...FOLDERS, ...PANES],
  ...[...GIT, ...SSH, ...PROXIES, ...CERTIFICATES, ...CREDENTIAL_HELPERS],
];

/** Tokens that credential helpers read. Pass them only where a harness can limit them to our server. */
export const TOKEN_VARIABLES = ['GH_TOKEN', 'GITHUB_TOKEN', 'GITHUB_SERVER_URL', 'GITLAB_TOKEN'];
