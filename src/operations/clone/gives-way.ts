/** An installed copy of the package. A courier started by 0.1.0 has neither field. */
export interface Installation {
  version?: string;
  command?: string;
}

function rank(version = '0.1.0'): number {
  const [major = 0, minor = 0, patch = 0] = version.split('.').map((part) => Number.parseInt(part, 10));
  return (major * 10_000 + minor) * 10_000 + patch;
}

/**
 * Whether their courier should exit so that ours can run: it is older, or we replaced its files. This is never true in
 * both directions, so two installations cannot keep killing each other's courier.
 */
export function givesWay(theirs: Installation, ours: Installation): boolean {
  if (ours.version === undefined || theirs.version === ours.version) return false;
  return theirs.command === ours.command || rank(theirs.version) < rank(ours.version);
}
