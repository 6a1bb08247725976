/** One call may meet a failure twice, as when it fetches and then pushes. Its reader is told once. */
export class Said {
  private readonly sentences = new Set<string>();

  /** Notes a text, and returns those of its sentences that are new. */
  add(text: string): string {
    const fresh = sentencesOf(text).filter((sentence) => !this.sentences.has(sentence));
    for (const sentence of fresh) this.sentences.add(sentence);
    return fresh.join(' ');
  }

  has(text: string): boolean {
    return sentencesOf(text).every((sentence) => this.sentences.has(sentence));
  }
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.?]) (?=[A-Z`-])/);
}
