import { MailboxError } from '../../mail/errors.ts';
import { type Described, flagSpellings } from './parse-flags.ts';

type Commands = [string, Described][];

/** The words of a placeholder such as `<normal|high>`. Those of `<id|token>` or `<name|url>` are kinds, not words. */
function choicesIn(placeholder = ''): string[] {
  const words = /^<([^>]+)>/.exec(placeholder)?.[1]?.split('|') ?? [];
  return words.length > 1 && !['id', 'name'].includes(words[0] ?? '')
    ? words
    : words.filter((word) => word === 'release');
}

function flagsOf(command: Described): { flag: string; placeholder?: string }[] {
  return flagSpellings(command).map((spelling) => {
    const [flag = '', placeholder] = spelling.split(' ');
    return { flag, placeholder };
  });
}

function bash(commands: Commands): string {
  const cases = commands.flatMap(([name, command]) => [
    ...flagsOf(command).flatMap(({ flag, placeholder }) =>
      placeholder ? `    "${name} ${flag}") offered='${choicesIn(placeholder).join(' ')}' ;;` : [],
    ),
    `    "${name} "*) offered='${[...choicesIn(command.operands), ...flagsOf(command).map(({ flag }) => flag)].join(' ')}' ;;`,
  ]);
  return `_mailbox() {
  local offered='${commands.map(([name]) => name).join(' ')}'
  [ "$COMP_CWORD" -gt 1 ] && case "\${COMP_WORDS[1]} \${COMP_WORDS[COMP_CWORD-1]}" in
${cases.join('\n')}
  esac
  COMPREPLY=($(compgen -W "$offered" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _mailbox mailbox git-mailbox`;
}

function fish(commands: Commands): string {
  const lines = commands.flatMap(([name, command]) => {
    const inCommand = `complete -c mailbox -n '__fish_seen_subcommand_from ${name}'`;
    const choices = (placeholder?: string): string =>
      choicesIn(placeholder).length > 0 ? ` -f -a '${choicesIn(placeholder).join(' ')}'` : '';
    return [
      `complete -c mailbox -n __fish_use_subcommand -f -a ${name} -d '${command.describe.replace(/\. .*|\.$/, '').replaceAll("'", "\\'")}'`,
      ...(choices(command.operands) ? [inCommand + choices(command.operands)] : []),
      ...flagsOf(command).map(
        ({ flag, placeholder }) => `${inCommand} -l ${flag.slice(2)}${placeholder ? ' -r' : ''}${choices(placeholder)}`,
      ),
    ];
  });
  return lines.join('\n');
}

export function completionScript(shell: string, commands: Commands): string {
  if (shell === 'bash') return bash(commands);
  if (shell === 'zsh')
    return `(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }\nautoload -Uz bashcompinit && bashcompinit\n${bash(commands)}`;
  if (shell === 'fish') return fish(commands);
  throw new MailboxError('usage', 'Name the shell: bash, zsh or fish.');
}
