/** An exported page may be shown in a sandbox, which has no storage. */
export function browserStorage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}
