/** Reading `localStorage` throws in a sandboxed frame, where an export may be shown. */
export function browserStorage(): Storage | undefined {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}
