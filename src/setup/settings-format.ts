export type Path = (string | number)[];

/** Edits a settings file as text, to keep the user's formatting and comments. */
export interface SettingsFormat {
  /** Whether the text has no settings and no comments. */
  isBlank(text: string): boolean;
  parse(text: string): unknown;
  /** Sets `path`, which must be absent. With `asItem`, appends to the list at `path`, creating it if needed. */
  add(text: string, path: string[], value: unknown, asItem: boolean): string;
  /** Undoes `add`, and takes out each container that this leaves empty. */
  remove(text: string, path: Path): string;
}

/** An error in a settings file's text. The caller adds the file name. */
export class SettingsProblem extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], data);
}
