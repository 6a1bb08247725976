/** Cursor starts its own Node under the name `agent`. */
const INTERPRETER = /(?:^|\/)(?:node(?:js|-?\d+)?|bun|agent)$/;
const TAKES_VALUE = /^(?:-r|--require|--import|--loader|-C|--conditions)$/;
const INLINE_CODE = /^(?:-e|-p|-pe|--eval|--print)(?:=|$)/;

/** Strips an interpreter and its options from a command line, leaving the script and its arguments. */
export function programArguments(args: string[]): string[] {
  if (!INTERPRETER.test(args[0] ?? '')) return args;
  for (let index = 1; index < args.length; index++) {
    const argument = args[index] ?? '';
    if (INLINE_CODE.test(argument)) break;
    if (TAKES_VALUE.test(argument)) index++;
    else if (!argument.startsWith('-')) return args.slice(index);
  }
  return [];
}

export function runsProgram(path: RegExp): (args: string[]) => boolean {
  return (args) => path.test(programArguments(args)[0] ?? '');
}
