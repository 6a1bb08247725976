/** Where `init` is installing. */
export interface Site {
  /** The top of the work tree, or the git directory of a bare repository. */
  top: string;
  env: NodeJS.ProcessEnv;
}

export interface Finding {
  name: string;
  ok: boolean;
  detail: string;
  /** What the user should run or do. */
  fix?: string;
}

/** One thing that `init` installs. Each method is safe to repeat. */
export interface Part {
  /** Returns a line for each change made or step left to the user: none when all was in place. */
  install(site: Site): string[];
  check(site: Site): Finding[];
  /** Returns a line for each change made. */
  remove(site: Site): string[];
}
