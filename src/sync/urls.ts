/** Takes user names, passwords and query strings out of every URL in the text. */
export function withoutCredentials(text: string): string {
  // A pasted password may contain a slash. Git then rejects the URL and prints all of it.
  return text
    .replace(/\b(https?:\/\/)[^\s/:[]+:(?!\d*\/)\S*@/gi, '$1')
    .replace(/\b(https?|ftps?):\/\/(?:[^\s/]*@)?([^\s'"?]*)(?:\?[^\s'"]*)?/gi, '$1://$2')
    .replace(/(:\/\/[^\s/:@]+):[^\s/]*@/g, '$1@');
}

/** `host/path` of a network URL in any of git's spellings, or undefined for a path on disk. */
export function hostAndPath(url: string): string | undefined {
  const full = /^(?!file:)[\w+]+:\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:]+)(?::\d*)?\/(.*)$/i;
  const scpLike = /^(?:[^/:]*@)?([^/:]+):(?![/:]\/|:)\/?(?!\/)(.*)$/;
  const [, host, path = ''] = full.exec(url) ?? (url.includes('://') ? [] : scpLike.exec(url)) ?? [];
  return host && `${host.toLowerCase()}/${path.replace(/(\.git)?\/*$/, '')}`;
}

/** Maps a forge's ssh `host/path` to its https `host/path`. */
export function onTheWeb(place: string): string {
  return (
    place
      .replace(/^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+\/[^/]+)\//, 'dev.azure.com/$1/_git/')
      // GitHub, GitLab and Bitbucket also serve ssh on port 443, under these prefixes.
      .replace(/^(alt)?ssh\.(?=[^/]*\.)/, '')
  );
}

export function sameRepository(a: string, b: string | undefined): boolean {
  const [first, second] = [hostAndPath(a), b && hostAndPath(b)];
  return a === b || Boolean(first && second && onTheWeb(first) === onTheWeb(second));
}
